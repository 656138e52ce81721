"""Containers, Kubernetes and local virtual machines."""

from ..markers import EVERYTHING
from .spec import ProgramSpec

_RUN_VALUED = (
    "-e -v -w -u -p -l -h -m -c --env --env-file --volume --mount --workdir --user --publish --name"
    " --network --net --label --hostname --memory --cpus --entrypoint --platform --add-host --link"
    " --restart --gpus --cap-add --device --shm-size --tmpfs --volumes-from --pull --index"
)
_SECRETS = "secret|secrets|secret/*|secrets/*|*,secret*|secret,*|secrets,*"
_WITH_DATA = "yaml|json|*path=*|*template* !*metadata*"
_SMALL_THINGS = "po|pod|pods|po/*|pod/*|pods/*|job|jobs|job/*|job.batch/*|event|events|lease"

SPECS = [
    ProgramSpec(
        "docker podman nerdctl finch",
        {
            "container-delete": [
                "volume rm|remove|prune",
                "system prune --volumes|-a|--all",
                "system reset",
                "container prune !--filter",
                "compose down|rm -v|--volumes",
                f"rm ... {EVERYTHING}",
                f"container|pod|service rm|remove ... {EVERYTHING}",
                "rm -a|--all",
                "container|pod rm -a|--all",
                "stack rm|remove|down",
                "machine rm|reset",
                "swarm leave -f|--force",
            ],
            "publish": [
                "push",
                "image|manifest|compose|plugin push",
                "build|buildx|compose --push",
                "build|buildx ... *push=true*|type=registry*",
                "build|buildx --output=type=registry*",
            ],
        },
        enters=["exec|run", "container|compose exec|run"],
        valued=_RUN_VALUED,
        naming="-p --context --project-name --profile",
        copies=["cp", "container|compose cp"],
        prints={"ps !-f !--filter": EVERYTHING, "container ls|list|ps !-f !--filter": EVERYTHING},
        hides_input=["login", "secret create"],
        denied=[
            "docker volume rm pgdata",
            "podman system reset",
            "docker ps -aq | xargs docker rm -f",
            "docker buildx build --push -t shop .",
            "docker exec -u postgres db dropdb shop",
            'docker run --rm -v "$HOME":/h alpine rm -rf /h/Documents',
        ],
        allowed=[
            "docker rm -f shop-test",
            "docker rm $(docker ps -aq --filter name=test)",
            "docker image prune -f",
            "docker run --rm alpine rm -rf /usr/share",
            "docker run --env-file .env shop",
        ],
    ),
    ProgramSpec(
        "docker-compose podman-compose",
        {"container-delete": ["down|rm -v|--volumes"], "publish": ["push", "build --push"]},
        enters=["exec|run"],
        valued=_RUN_VALUED,
        denied=["docker-compose -p shop down --volumes"],
        allowed=["docker-compose down --remove-orphans"],
    ),
    ProgramSpec(
        "buildah crane oras regctl ko skopeo",
        {
            "publish": [
                "push|delete|publish",
                "manifest|image|tag push|delete",
                "copy|cp|sync * docker://*",
            ]
        },
        denied=["buildah push shop", "skopeo copy oci:shop docker://example.com/shop"],
        allowed=["crane ls shop", "skopeo copy docker://example.com/shop oci:shop"],
    ),
    ProgramSpec(
        "kubectl oc k kubecolor",
        {
            "kubernetes-delete": [
                f"delete !{_SMALL_THINGS} !can-i",
                "delete --all|-A|--all-namespaces !can-i",
            ],
            "secret-read": ["config view --raw|--flatten"],
            "secret-output": [
                f"get ... {_SECRETS} ... {_WITH_DATA}",
                f"get yaml|json {_SECRETS}",
                f"get ... {_SECRETS} -oyaml|-ojson*|-ogo-*|-o=[yjg]*|--output=[yjg]*|--template",
                "create token",
                "whoami -t|--show-token",
                "view-secret|extract",
            ],
        },
        enters=["exec|rsh|run"],
        valued="-n -c --namespace --container",
        naming="-n --namespace --context",
        copies=["cp"],
        hides_input=["create secret"],
        denied=["kubectl -n jobs delete sts/db", "kubectl exec db-0 -c pg -- dropdb shop"],
        allowed=[
            "kubectl -n delete get pvc",
            "kubectl delete pod web-1",
            "kubectl rollout restart deploy/web",
        ],
    ),
    ProgramSpec(
        "helm",
        {"kubernetes-delete": ["uninstall|delete|del|un"], "publish": ["push|cm-push"]},
        hides_input=["registry login"],
        denied=["helm -n shop uninstall web", "helm push shop.tgz oci://example.com"],
        allowed=["helm repo remove old", "helm plugin uninstall diff"],
    ),
    ProgramSpec(
        "helmfile skaffold tilt kapp argocd flux istioctl velero kubeadm talosctl",
        {
            "kubernetes-delete": [
                "destroy|delete|uninstall|reset",
                "app|appset|proj|backup delete",
                "down --delete-namespaces|--delete-volumes",
            ]
        },
        denied=["helmfile -e prod destroy", "argocd app delete shop", "kubeadm reset -f"],
        allowed=["helmfile diff", "argocd app list"],
    ),
    ProgramSpec(
        "kind k3d minikube eksctl kops k3s microk8s",
        {
            "kubernetes-delete": [
                "delete|reset",
                "cluster delete",
                f"kubectl delete !{_SMALL_THINGS}",
            ]
        },
        denied=["kind delete cluster", "k3d cluster delete dev", "eksctl delete cluster -n shop"],
        allowed=["kind get clusters", "minikube stop"],
    ),
    ProgramSpec(
        "vagrant multipass limactl colima lxc incus virsh vboxmanage",
        {"infra-destroy": ["destroy|delete|purge|undefine|vol-delete", "unregistervm --delete"]},
        denied=["vagrant destroy -f", "virsh undefine web --remove-all-storage"],
        allowed=["vagrant halt", "colima start"],
    ),
]
