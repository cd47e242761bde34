; What the launcher and the installer have in common.
Target amd64-unicode
Name "mllab"
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "mllab"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "See the folder of licences."
