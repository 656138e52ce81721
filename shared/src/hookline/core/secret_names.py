"""The names under which programs keep keys and logins. Case does not count."""

_NAMES = """
    .pgpass .netrc _netrc .git-credentials .pypirc .my.cnf .mylogin.cnf .vault-token .htpasswd
    .s3cfg .boto .dev.vars credentials.tfrc.json application_default_credentials.json
    service-account.json service_account.json serviceaccountkey.json kubeconfig
"""
SECRET_NAMES = frozenset(_NAMES.split())
KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
KEY_SUFFIXES = (".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".p8", ".kdbx")

_IN_HOME = """
    .aws/credentials .npmrc .yarnrc.yml .docker/config.json .kube/config .config/gh/hosts.yml
    .config/glab-cli/config.yml .config/hub .cargo/credentials .cargo/credentials.toml
    .gem/credentials .codex/auth.json .claude/.credentials.json .config/git/credentials
    .config/rclone/rclone.conf .config/containers/auth.json .config/doctl/config.yaml
    .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json .fly/config.yml
    .m2/settings-security.xml .composer/auth.json .config/composer/auth.json .databrickscfg
    .cache/huggingface/token .huggingface/token .kaggle/kaggle.json .config/sops/age/keys.txt
    .ssh .gnupg .password-store .aws/sso .aws/cli .azure .config/gcloud .config/op .oci
    .local/share/keyrings Library/Keychains Library/Cookies AppData/Roaming/gcloud
    AppData/Roaming/gnupg AppData/Roaming/rclone/rclone.conf AppData/Roaming/sops/age/keys.txt
    AppData/Roaming/postgresql/pgpass.conf AppData/Roaming/terraform.rc
    AppData/Roaming/Composer/auth.json AppData/Roaming/doctl/config.yaml
    AppData/Roaming/Microsoft/Credentials AppData/Local/Microsoft/Credentials
    AppData/Roaming/Microsoft/Protect AppData/Local/Microsoft/Vault
    AppData/Roaming/Microsoft/UserSecrets .microsoft/usersecrets
"""
# Below the home folder. Everything in one of the folders is secret.
HOME_SECRETS = frozenset(_IN_HOME.split()) | {
    "AppData/Roaming/GitHub CLI/hosts.yml",
    "Library/Application Support/sops/age/keys.txt",
    "Library/Application Support/doctl/config.yaml",
    "Library/Application Support/pypoetry/auth.toml",
}
