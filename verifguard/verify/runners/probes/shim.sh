# Intercepts the program that it is named after. The variables that it reads are prepended for each run.
program=${0##*/}
# A version manager that looks the program up again would loop through the shims. The probes restore PATH.
PATH=${PATH//"$shim_directory:"/}
case $program in
go | cargo)
    if [[ $VERIFGUARD_PLAN && " $* " == *" test "* ]]; then exec "${relay[@]}" "$program" 1 "$program" "$@"; fi
    ;;
node)
    [[ $NODE_OPTIONS == *"$preload_option"* ]] || export NODE_OPTIONS="$NODE_OPTIONS $preload_option"
    if [[ $VERIFGUARD_PLAN && " $* " == *" --test "* && ($1 == -* || $1 == *tsx*) ]]; then
        exec "${relay[@]}" node:test 1 node "$@"
    fi
    ;;
npm)
    # A bare `npm link` writes to the global prefix too, and a later `npm link NAME` must find that link.
    changes_packages=' (install|i|add|uninstall|un|remove|rm|update|up|upgrade|rebuild) '
    is_global=' (-g|--global|--location[= ]global) '
    if [[ $* == link || ($1 == link && -d $user_base/lib/node_modules) ]] ||
        [[ " $* " =~ $changes_packages && " $* " =~ $is_global ]]; then
        mkdir -p "$user_base/lib"
        export npm_config_prefix=$user_base
    fi
    ;;
conda | mamba | micromamba)
    # These have no overlay prefix, so they may change only the private copy of the active environment.
    changes_packages='^(env )?(install|update|upgrade|remove|uninstall) '
    names_environment=' (-n|--name|-p|--prefix)[= ]'
    if [[ "$* " =~ $changes_packages ]] &&
        [[ $CONDA_PREFIX != "$cache_root"/* || $1 == env || " $* " =~ $names_environment ]]; then
        echo "verifguard: \`$program $*\` would modify your own environment." \
            "Run it yourself, and remove it from the test command." >&2
        exit 2
    fi
    ;;
*)
    [[ $PYTHONPATH == "$site_directory"* ]] || export PYTHONPATH=$site_directory${PYTHONPATH:+:$PYTHONPATH}
    ;;
esac
if [[ $program == uv && " $* " =~ \ pip\ (install|sync|uninstall)\  && ! " $* " =~ \ (--target|--prefix)[=\ ] ]]; then
    if [[ " $* " == *" --system "* || $UV_SYSTEM_PYTHON =~ ^(1|true|yes|on)$ ]]; then
        set -- "$@" --prefix "$user_base"
    fi
fi
exec "$program" "$@"
