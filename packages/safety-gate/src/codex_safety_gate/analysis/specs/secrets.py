"""Secret managers, password stores and credential helpers."""

from .spec import ProgramSpec

SPECS = [
    ProgramSpec(
        "vault bao",
        {
            "cloud-delete": ["secrets|auth disable", "kv destroy", "kv metadata delete", "delete"],
            "secret-output": [
                "kv get",
                "read !sys/*",
                "print token",
                "token create",
                "operator init|generate-root",
                "unwrap",
            ],
        },
        denied=["vault secrets disable kv", "vault kv get secret/db"],
        allowed=["vault status", "vault kv list secret", "PW=$(vault kv get -field=pw a/b) make"],
    ),
    ProgramSpec(
        "op",
        {
            "cloud-delete": ["vault|item|document|user|group delete|remove|rm !--archive"],
            "secret-output": [
                "read !-o|--out-file",
                "item get --reveal|--otp|--format=json",
                "item get ... json",
                "document get !-o|--out-file",
                "inject !-o|--out-file",
                "signin --raw",
            ],
        },
        runs=["run"],
        denied=["op vault delete Eng", "op read op://dev/db/password"],
        allowed=["op item list", "op item get db", "op run -- npm test"],
    ),
    ProgramSpec(
        "doppler infisical chamber teller berglas",
        {
            "cloud-delete": [
                "projects|configs|environments|secrets|folders delete",
                "delete",
            ],
            "secret-output": [
                "secrets !--only-names !set|delete|upload|substitute|folders|notes|download",
                "secrets download --no-file",
                "configure get token",
                "configs tokens create",
                "export|env|read|access|show",
            ],
        },
        runs=["run|exec"],
        valued="-p -c --project --config --env --path",
        denied=[
            "doppler projects delete backend --yes",
            "doppler secrets get API_KEY --plain",
            "doppler run -- prisma migrate reset",
            "doppler run -- env",
        ],
        allowed=["doppler secrets --only-names", "infisical run -- npm start"],
    ),
    ProgramSpec(
        "pass gopass passage",
        {
            "secret-write": ["rm|remove|delete"],
            "secret-output": [
                "show|otp|cat|grep !-c|--clip",
                "*/* !-c|--clip !ls|list|find|insert|edit|generate|rm|mv|cp|git|init",
            ],
        },
        denied=["pass show shop/db", "pass shop/db", "gopass rm -r shop"],
        allowed=["pass ls", "pass -c shop/db", "pass insert shop/db"],
    ),
    ProgramSpec(
        "bw bws rbw lpass keepassxc-cli secret-tool keyring",
        {
            "cloud-delete": ["delete|rm|purge", "secret|project delete"],
            "secret-output": [
                "get !username|uri|template|folder|collection|organization",
                "show|lookup|export|unlock",
                "list items",
                "secret get|list",
            ],
        },
        denied=["bw get password shop", "secret-tool lookup service shop", "bws secret delete 1"],
        allowed=["bw status", "lpass ls"],
    ),
    ProgramSpec(
        "security",
        {
            "secret-output": ["find-*-password -w|-g", "dump-keychain -d"],
            "secret-write": ["delete-keychain|delete-*-password|delete-identity"],
        },
        denied=["security find-generic-password -s shop -w"],
        allowed=["security find-identity -v", "security find-generic-password -s shop"],
    ),
    ProgramSpec(
        "docker-credential-* git-credential-*",
        {"secret-output": ["get"]},
        denied=["echo registry.example | docker-credential-desktop get"],
        allowed=["docker-credential-desktop list"],
    ),
    ProgramSpec(
        "sops age rage ansible-vault systemd-creds ejson",
        {
            "secret-output": [
                "-d|--decrypt !--in-place|--output|-o !-i",
                "-d|--decrypt ... *.age !--output|-o",
                "view|cat",
                "decrypt !-i|--in-place|--output|-o !*.yml",
            ]
        },
        denied=["sops -d secrets.enc.yaml", "ansible-vault view group_vars/all/vault.yml"],
        allowed=["sops -d secrets.enc.yaml | kubectl apply -f -", "sops updatekeys a.yaml"],
    ),
    ProgramSpec(
        "aws-vault dotenvx",
        {"secret-output": ["export|get|keypair", "decrypt --stdout"]},
        runs=["run|exec"],
        denied=["aws-vault exec prod -- terraform destroy", "dotenvx get API_KEY"],
        allowed=["aws-vault list", "dotenvx run -- npm test"],
    ),
]
