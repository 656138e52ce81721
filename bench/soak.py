"""1,000 tool calls in one real Codex with all five integrations, and the servers' memory.

usage: python bench/soak.py [--turns N]

docs/benchmarks/transports.md has the method and the figures. Linux only; needs npm.
"""

import argparse

import support

from rig import NEWEST, Codex
from rig.soak import CALLS_PER_TURN, Soak

KILLED = "codex_agentmemory_bridge"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=100)
    turns = parser.parse_args().turns
    checkpoints = [turns // 10, turns // 2, turns * 8 // 10, turns]
    readings = []
    with support.scratch() as folder, Codex(NEWEST, folder / "home") as codex:
        soak = Soak(codex)
        with codex.session(code_mode=True) as session:
            soak.take_turn(session)
            pids = {name: process.pid for name, process in soak.servers().items()}
            while soak.turns < turns:
                soak.take_turn(session)
                if soak.turns in checkpoints:
                    readings.append({p.pid: p.resident_bytes for p in codex.processes()})
                if soak.turns == checkpoints[-2]:
                    soak.kill_server(KILLED)
        soak.check_the_end()
    support.print_machine()
    rows = [
        [name, *(f"{taken[pid] / 1e6:.1f}" if pid in taken else "killed" for taken in readings)]
        for name, pid in sorted(pids.items())
    ]
    support.print_table(["MB after", *(f"{n * CALLS_PER_TURN} calls" for n in checkpoints)], rows)
    print(f"\nAll {turns} turns are stored once, no error was logged and no process is left.")


if __name__ == "__main__":
    main()
