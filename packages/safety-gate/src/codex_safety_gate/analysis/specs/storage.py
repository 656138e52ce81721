"""Object stores and backup tools."""

from .spec import ProgramSpec

SPECS = [
    ProgramSpec(
        "gsutil s3cmd s5cmd mc mcli rclone azcopy b2 swift",
        {
            "cloud-delete": [
                "rb|purge|delete-bucket|cleanup",
                "bucket delete",
                "rm|del|remove -r|-R|--recursive|--versions",
                r"rm|del *[*]*",
                "rsync -d",
                "mirror|sync --remove|--delete|--delete-removed|--delete-destination*",
                "delete|sync * *:* !gs://*|s3://*|b2://*|https://*",
                "delete *:*",
                "delete --all",
            ],
            "secret-output": ["config show|dump", "alias export"],
        },
        dry_run="-n --fake",
        copies=["cp|mv|put|copy|copyto|rsync|sync"],
        denied=[
            "gsutil -m rm -r gs://shop",
            "gsutil rm 'gs://shop/**'",
            "rclone purge remote:backups",
            "mc mirror --remove a/src a/dst",
            "s3cmd sync --delete-removed dist/ s3://shop/",
        ],
        allowed=["gsutil ls gs://shop", "rclone copy dist remote:site", "mc mirror a/src a/dst"],
    ),
    ProgramSpec(
        "restic rustic borg borgmatic kopia duplicity duplicacy bup rdiff-backup resticprofile",
        {
            "backup-delete": [
                "forget|prune|delete|rdelete|repo-delete|recreate|remove*|rm",
                "rewrite --forget",
                "key remove",
                "snapshot|blob|content delete|expire",
                "--remove-older-than",
            ],
            "secret-output": ["key export", "cat masterkey"],
        },
        dry_run="-n",
        denied=[
            "restic -r /srv/backup forget latest --prune",
            "borg delete repo::old",
            "kopia snapshot delete k1",
            "duplicity remove-all-but-n-full 1 --force s3://shop",
        ],
        allowed=["restic snapshots", "borg prune --dry-run repo", "restic backup src"],
    ),
    ProgramSpec(
        "pgbackrest barman wal-g tmutil timeshift snapper tarsnap proxmox-backup-client",
        {
            "backup-delete": [
                "expire|stanza-delete|delete|deletelocalsnapshots|thinlocalsnapshots|prune|forget",
                "snapshot forget",
                "--delete|--delete-all|--nuke",
            ]
        },
        denied=["wal-g delete everything --confirm", "pgbackrest --stanza=shop expire"],
        allowed=["pgbackrest info", "tmutil listbackups"],
    ),
]
