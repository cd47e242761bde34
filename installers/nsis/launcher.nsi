; mllab.exe has the icon, and starts the lab on the Python that has no console. The workers inherit that Python.
!include "program.nsh"
!include FileFunc.nsh
VIAddVersionKey FileDescription "mllab"
Icon "${ICON}"
SilentInstall silent

Section
  ${GetParameters} $0
  ClearErrors
  Exec '"$EXEDIR\runtime\pythonw.exe" "$EXEDIR\runtime\start.py" --clicked $0'
  IfErrors 0 +2
    MessageBox MB_ICONSTOP "mllab.exe needs the folder $\"runtime$\" beside it. Extract the whole zip first."
SectionEnd
