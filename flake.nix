{
  description = "Hookline's development shell";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs =
    { self, nixpkgs }:
    let
      systems = [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ];

      shellFor =
        pkgs:
        pkgs.mkShell {
          # Python libraries come from constraints-hashed.txt: scripts/test installs them in .venv.
          packages = [ pkgs.python3 pkgs.git pkgs.nodejs pkgs.hatch pkgs.ruff pkgs.uv ];

          # hatch brings its own click and httpx, which would hide the pinned ones.
          shellHook = "unset PYTHONPATH";

          # PyPI's builds of these two programs do not start on NixOS.
          RUFF = "${pkgs.ruff}/bin/ruff";
          TOX_UV_PATH = "${pkgs.uv}/bin/uv";
          UV_PYTHON_DOWNLOADS = "never";

          # Binary wheels expect the C++ runtime on the library path.
          LD_LIBRARY_PATH = nixpkgs.lib.optionalString pkgs.stdenv.hostPlatform.isLinux (
            nixpkgs.lib.makeLibraryPath [ pkgs.stdenv.cc.cc.lib ]
          );
        };
    in
    {
      devShells = nixpkgs.lib.genAttrs systems (system: {
        default = shellFor nixpkgs.legacyPackages.${system};
      });
    };
}
