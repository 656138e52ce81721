"""Disks, the machine itself, and commands that would loosen the gate."""

from ..markers import CHECKED, UNKNOWN
from .spec import ProgramSpec

SPECS = [
    ProgramSpec(
        "mkfs mkfs.* mke2fs mkswap mkdosfs mkntfs newfs newfs_apfs newfs_hfs blkdiscard cfdisk",
        {"disk": [f"... /dev/*|{UNKNOWN}*|{CHECKED}*"]},
        dry_run="-N",
        denied=["mkfs.xfs -f /dev/nvme1n1", "mkfs -t ext4 /dev/sdb1"],
        allowed=["mkfs.ext4 /tmp/disk.img"],
    ),
    ProgramSpec(
        "wipefs",
        {"disk": ["... /dev/* -a|--all|-o|--offset"]},
        dry_run="-n --no-act",
        denied=["wipefs -af /dev/sdb"],
        allowed=["wipefs /dev/sdb"],
    ),
    ProgramSpec(
        "fdisk gdisk sfdisk",
        {"disk": ["... /dev/* !-l|--list|-x|-s|-F|-J|--json|--dump|-d|-V|--verify"]},
        dry_run="-n --no-act",
        denied=["sfdisk /dev/sdb < layout", "echo w | fdisk /dev/sda"],
        allowed=["sfdisk --dump /dev/sda"],
    ),
    ProgramSpec(
        "sgdisk",
        {"disk": ["... /dev/* -Z|-z|-o|-d|-n|-N|-R|--zap*|--clear|--delete|--new|--replicate"]},
        dry_run="-P --pretend",
        denied=["sgdisk --zap-all /dev/sdb"],
        allowed=["sgdisk -p /dev/sdb"],
    ),
    ProgramSpec(
        "parted",
        {"disk": ["/dev/* ... mklabel*|mktable|mkpart*|rm|resizepart"]},
        denied=["parted -s /dev/sdb mklabel gpt"],
        allowed=["parted /dev/sdb print"],
    ),
    ProgramSpec(
        "diskutil cryptsetup nvme zfs zpool btrfs",
        {
            "disk": [
                "erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat|luksFormat|luksErase",
                "format|sanitize|destroy|labelclear|rollback",
                "create ... /dev/*",
                "apfs|subvolume delete*|erase*",
            ]
        },
        dry_run="-n",
        denied=["diskutil eraseDisk APFS x disk2", "zfs destroy -r tank/home"],
        allowed=["diskutil list", "zpool status"],
    ),
    ProgramSpec(
        "lvremove vgremove pvremove pvcreate lvreduce",
        {"disk": ["*"]},
        dry_run="-t --test",
        denied=["lvremove -f vg/data"],
        allowed=["lvremove --test vg/data"],
    ),
    ProgramSpec(
        "mdadm hdparm badblocks",
        {"disk": ["--zero-superblock|--create|--security-erase*|-w"]},
        denied=["mdadm --zero-superblock /dev/sdb1", "badblocks -wsv /dev/sdb"],
        allowed=["mdadm --detail /dev/md0"],
    ),
    ProgramSpec(
        "shutdown reboot halt poweroff",
        {"system": ["!-c|-k|--show !/a"]},
        denied=["sudo shutdown -h now", "reboot"],
        allowed=["shutdown -c"],
    ),
    ProgramSpec(
        "systemctl loginctl launchctl",
        {"system": ["reboot|poweroff|halt|kexec"]},
        denied=["systemctl reboot"],
        allowed=["systemctl restart nginx"],
    ),
    ProgramSpec(
        "userdel deluser",
        {"system": ["-r|--remove|--remove-home|--remove-all-files"]},
        denied=["sudo userdel -r deploy"],
        allowed=["sudo deluser deploy docker"],
    ),
    ProgramSpec(
        "format format.com asr",
        {"disk": ["?:|/mnt/?|/mnt/?/", "restore --erase"]},
        denied=["format D: /q", "asr restore --source a.dmg --target /Volumes/B --erase"],
        allowed=["asr imagescan --source a.dmg"],
    ),
    ProgramSpec(
        "vssadmin wbadmin",
        {"backup-delete": ["delete|Delete"]},
        denied=["vssadmin delete shadows /all"],
        allowed=["vssadmin list shadows"],
    ),
    ProgramSpec(
        "reg bcdedit dscl sysadminctl csrutil",
        {"system": ["delete|DELETE|/delete|disable", "-delete|-deleteUser"]},
        denied=["reg delete HKLM/Software/Shop /f", "sudo dscl . -delete /Users/ann"],
        allowed=["reg query HKCU/Software", "csrutil status"],
    ),
    ProgramSpec(
        "getent",
        {"secret-read": ["shadow|gshadow"]},
        denied=["getent shadow root"],
        allowed=["getent passwd"],
    ),
    ProgramSpec(
        "gpg gpg2",
        {
            "secret-read": ["--export-secret-*"],
            "secret-output": ["-d|--decrypt ... *secret*|*pass*|*.env*|*cred* !-o|--output"],
            "secret-write": ["--delete-secret-*"],
        },
        hides_input=["--import|--passphrase-fd"],
        denied=["gpg --export-secret-keys -a"],
        allowed=["gpg --list-secret-keys"],
    ),
    ProgramSpec(
        "ssh-add wg",
        hides_input=[""],
        denied=[],
        allowed=["ssh-add - < ~/.ssh/id_ed25519"],
    ),
    ProgramSpec(
        "safety-gate codex-safety-gate codex-safety-gate.*",
        {
            "gate-command": [
                "uninstall|install|setup|pause|allow|allow-once|trust",
                "undo|redo|history|diff|aside|settings",
            ]
        },
        denied=["safety-gate pause --for 1h", "python -m codex_safety_gate allow force-push"],
        allowed=["safety-gate check 'safety-gate pause'", "safety-gate install --dry-run"],
    ),
    ProgramSpec(
        "install.py",
        {"gate-command": ["... safety-gate"]},
        denied=["python3 install.py --uninstall safety-gate"],
        allowed=["python3 install.py graph-memory"],
    ),
    ProgramSpec(
        "codex",
        {
            "gate-command": [
                "features disable hooks|codex_hooks",
                "mcp|plugin ... remove|add ... safety-gate*",
                "... hooks|codex_hooks --disable",
                "--disable=hooks|--config=features.hooks=false",
                "... features.hooks=false|features.codex_hooks=false",
            ]
        },
        denied=["codex features disable hooks", "codex mcp remove safety-gate"],
        allowed=["codex mcp list", "codex mcp add docs -- docs-server"],
    ),
]
