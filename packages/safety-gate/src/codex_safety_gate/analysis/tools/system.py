"""Disks and the machine itself."""

from ..markers import CHECKED, UNKNOWN
from .tool import Tool

TOOLS = [
    Tool(
        "mkfs mkfs.* mke2fs mkswap mkdosfs mkntfs newfs blkdiscard cfdisk",
        {"disk": [f"... /dev/*|{UNKNOWN}*|{CHECKED}*"]},
        dry_run="-N",
        denied=["mkfs.xfs -f /dev/nvme1n1", "mkfs -t ext4 /dev/sdb1"],
        allowed=["mkfs.ext4 /tmp/disk.img"],
    ),
    Tool(
        "wipefs",
        {"disk": ["... /dev/* -a|--all|-o|--offset"]},
        dry_run="-n --no-act",
        denied=["wipefs -af /dev/sdb"],
        allowed=["wipefs /dev/sdb"],
    ),
    Tool(
        "fdisk gdisk sfdisk",
        {"disk": ["... /dev/* !-l|--list|-x|-s|-F|-J|--json|--dump|-d|-V|--verify"]},
        dry_run="-n --no-act",
        denied=["sfdisk /dev/sdb < layout", "echo w | fdisk /dev/sda"],
        allowed=["sfdisk --dump /dev/sda"],
    ),
    Tool(
        "sgdisk",
        {"disk": ["... /dev/* -Z|-z|-o|-d|-n|-N|-R|--zap*|--clear|--delete|--new|--replicate"]},
        dry_run="-P --pretend",
        denied=["sgdisk --zap-all /dev/sdb"],
        allowed=["sgdisk -p /dev/sdb"],
    ),
    Tool(
        "parted",
        {"disk": ["/dev/* ... mklabel*|mktable|mkpart*|rm|resizepart"]},
        denied=["parted -s /dev/sdb mklabel gpt"],
        allowed=["parted /dev/sdb print"],
    ),
    Tool(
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
    Tool(
        "lvremove vgremove pvremove pvcreate lvreduce",
        {"disk": ["*"]},
        dry_run="-t --test",
        denied=["lvremove -f vg/data"],
        allowed=["lvremove --test vg/data"],
    ),
    Tool(
        "mdadm hdparm badblocks",
        {"disk": ["--zero-superblock|--create|--security-erase*|-w"]},
        denied=["mdadm --zero-superblock /dev/sdb1", "badblocks -wsv /dev/sdb"],
        allowed=["mdadm --detail /dev/md0"],
    ),
    Tool(
        "shutdown reboot halt poweroff",
        {"system": ["!-c|-k|--show"]},
        denied=["sudo shutdown -h now", "reboot"],
        allowed=["shutdown -c"],
    ),
    Tool(
        "systemctl loginctl launchctl",
        {"system": ["reboot|poweroff|halt|kexec"]},
        denied=["systemctl reboot"],
        allowed=["systemctl restart nginx"],
    ),
    Tool(
        "userdel deluser",
        {"system": ["-r|--remove|--remove-home|--remove-all-files"]},
        denied=["sudo userdel -r deploy"],
        allowed=["sudo deluser deploy docker"],
    ),
    Tool(
        "getent",
        {"secret-read": ["shadow|gshadow"]},
        denied=["getent shadow root"],
        allowed=["getent passwd"],
    ),
    Tool(
        "gpg gpg2",
        {
            "secret-read": ["--export-secret-*"],
            "secret-write": ["--delete-secret-*"],
        },
        blind=["--import|--passphrase-fd"],
        denied=["gpg --export-secret-keys -a"],
        allowed=["gpg --list-secret-keys"],
    ),
    Tool(
        "ssh-add wg",
        blind=[""],
        denied=[],
        allowed=["ssh-add - < ~/.ssh/id_ed25519"],
    ),
]
