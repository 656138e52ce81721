"""Package managers and build tools: what publishes, and what runs another command."""

from .spec import ProgramSpec

_OURS = "codex-safety-gate*|codex_safety_gate*"
_REGISTRY = "publish|unpublish|deprecate"

SPECS = [
    ProgramSpec(
        "npm",
        {
            "publish": [f"{_REGISTRY} !run|run-script|view|info", "dist-tag add|rm", "owner rm"],
            "secret-output": ["token create", "config|get ... *_auth* !set|delete"],
        },
        naming="-w --workspace --prefix",
        denied=["npm -w web publish", "npm exec -- rimraf ~/Documents"],
        allowed=["npm pack", "npm view shop versions", "npm dist-tag ls"],
    ),
    ProgramSpec(
        "pnpm yarn bun deno jsr",
        {"publish": [f"{_REGISTRY} !run", "npm publish", "workspace|workspaces ... publish"]},
        runs=["workspace *", "!add|remove|rm|unlink|install|patch|why|run|test"],
        valued="-p -F -C --package --filter --dir --cwd",
        naming="-F -C --filter --dir --cwd",
        denied=["pnpm --filter web publish", "yarn prisma migrate reset", "deno publish"],
        allowed=["pnpm pack", "yarn add rimraf", "pnpm rm left-pad"],
    ),
    ProgramSpec(
        "lerna changeset nx rush vsce ovsx expo eas dart flutter pub cabal stack luarocks conan",
        {"publish": ["publish|unpublish|upload|submit", "pub publish", "release !--skip-publish"]},
        dry_run="-n",
        denied=["npx changeset publish", "dart pub publish", "vsce publish"],
        allowed=["npx changeset version", "vsce package", "dart pub get"],
    ),
    ProgramSpec(
        "semantic-release release-it np gh-pages",
        {"publish": ["!--version|--noop|--preview|--no-publish|--release-version !changelog"]},
        dry_run="-d",
        denied=["npx semantic-release"],
        allowed=["npx semantic-release --dry-run"],
    ),
    ProgramSpec(
        "goreleaser jreleaser",
        {"publish": ["release|full-release|publish !--snapshot|--skip=*publish*|--skip-publish"]},
        denied=["goreleaser release --clean"],
        allowed=["goreleaser release --snapshot", "goreleaser check"],
    ),
    ProgramSpec(
        "uv poetry pdm hatch rye flit pipenv pipx pixi conda mamba micromamba maturin",
        {
            "publish": ["publish|upload !run"],
            "gate-command": [f"... uninstall|remove ... {_OURS}", "uninstall-all"],
        },
        runs=["tool run"],
        valued="-n -p -e --name --prefix --python --with --extra --group --project --env-file",
        denied=["uv publish", "uv run twine upload dist/*", "pipx uninstall codex-safety-gate"],
        allowed=["uv build", "poetry run pytest -k publish"],
    ),
    ProgramSpec(
        "pip",
        {"gate-command": [f"uninstall ... {_OURS}"]},
        denied=["python -m pip uninstall -y codex-safety-gate"],
        allowed=["pip uninstall -y requests"],
    ),
    ProgramSpec(
        "twine setup.py anaconda devpi",
        {"publish": ["... upload"]},
        denied=["python -m twine upload dist/*", "python setup.py sdist upload"],
        allowed=["twine check dist/*"],
    ),
    ProgramSpec(
        "cargo",
        {
            "publish": [
                "publish|yank",
                "workspaces|ws publish",
                "release -x|--execute",
                "owner -r|--remove",
            ]
        },
        dry_run="-n",
        denied=["cargo +stable publish", "cargo +stable yank --version 1.0.0"],
        allowed=["cargo package", "cargo test publish"],
    ),
    ProgramSpec(
        "gem pod bundle",
        {"publish": ["push|yank", "trunk|repo push|delete"]},
        denied=["gem yank shop -v 1.0.0", "pod trunk push"],
        allowed=["gem build shop.gemspec", "bundle exec rspec"],
    ),
    ProgramSpec(
        "mvn mvnw",
        {
            "publish": ["... deploy|deploy:*|release:perform|jib:build !-Dmaven.deploy.skip*"],
            "database-drop": ["... flyway:clean|liquibase:dropAll"],
        },
        naming="-pl -rf -P -f --projects --resume-from --activate-profiles --file",
        denied=["./mvnw clean deploy"],
        allowed=["mvn install"],
    ),
    ProgramSpec(
        "gradle gradlew sbt lein mill",
        {
            "publish": [
                "... publish*|*:publish*|+publish*|*.publish !*Local|publishM2|tasks|help",
                "... uploadArchives|jib|deploy|sonatypeRelease",
            ],
            "database-drop": ["... flywayClean"],
        },
        dry_run="-m",
        naming="-x -p --exclude-task --project-dir --tests --task",
        denied=["./gradlew clean :lib:publish", "sbt publishSigned"],
        allowed=["./gradlew publishToMavenLocal", "sbt publishLocal"],
    ),
    ProgramSpec(
        "dotnet nuget choco",
        {
            "publish": ["push|delete", "nuget push|delete"],
            "database-drop": ["ef database drop", "ef database update 0"],
        },
        denied=["dotnet nuget push shop.nupkg"],
        allowed=["dotnet publish -c Release"],
    ),
    ProgramSpec(
        "mix rebar3 gleam",
        {
            "publish": ["publish|hex.publish|hex.retire", "hex publish"],
            "database-drop": ["... ecto.drop|ecto.reset", "ecto.rollback --all"],
        },
        denied=["mix hex.publish", "mix ecto.reset"],
        allowed=["mix ecto.migrate"],
    ),
    ProgramSpec(
        "direnv mise asdf rbenv pyenv nvm fnm volta corepack",
        runs=["exec .", "run|exec|x", "!install|use|enable|prepare"],
        denied=["mise exec -- prisma migrate reset"],
        allowed=["mise install", "pyenv exec pytest"],
    ),
]
