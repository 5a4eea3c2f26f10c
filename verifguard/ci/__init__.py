"""Judge the pull request, merge queue entry or push for which a CI job runs."""
