; The installer writes only to the user's own folders and keys, so it needs no administrator.
!include "program.nsh"
!if ${QUICK} == True
  SetCompress off
!else
  SetCompressor /SOLID lzma
  SetCompressorDictSize 32
!endif
!include /CHARSET=UTF8 "${CONTENTS}"
!include LogicLib.nsh
!include MUI2.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh
!include WinMessages.nsh
!include WinVer.nsh

VIAddVersionKey FileDescription "mllab setup"
InstallDir "$LOCALAPPDATA\Programs\mllab"
ShowInstDetails nevershow
ShowUninstDetails nevershow
BrandingText "mllab ${VERSION}"

!define CLASSES "Software\Classes"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\mllab"
!define UNINSTALLER "uninstall-mllab.exe"
!define STILL_OPEN 3
!define IN_THE_WAY 4
!define SHORTCUT "$SMPROGRAMS\mllab.lnk"
InstallDirRegKey HKCU "${LISTED}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs mllab, a laboratory for classical machine learning, for you alone. \
  It needs no administrator and no network.$\r$\n$\r$\nThe lab will be in the Start menu, and will open .mllab and \
  .mllesson files."
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION Open
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes mllab. Your own files, settings and progress in the lessons stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Naming each of the thousands of files would slow the work.
!macro SayOnly TEXT
  DetailPrint "${TEXT}"
  SetDetailsPrint none
!macroend

!macro AskToClose
  ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "mllab is open. Close it first." /SD IDCANCEL IDCANCEL`
    SetErrorLevel ${STILL_OPEN}
    Quit
  ${EndIf}
!macroend

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\runtime\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\runtime\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    !insertmacro AskToClose
  ${Loop}
!macroend

!macro RefuseToReplace PATH
  StrCpy $0 "$INSTDIR\${PATH}"
  Call RefuseIfThere
!macroend

!macro RemoveFile PATH
  Delete "$INSTDIR\${PATH}"
!macroend

; Python and Numba add files of their own to these folders.
!macro RemoveCache PATH
  RMDir /r "$INSTDIR\${PATH}"
!macroend

!macro RemoveIfEmpty PATH
  RMDir "$INSTDIR\${PATH}"
!macroend

!macro Associate SUFFIX KIND
  WriteRegStr HKCU "${CLASSES}\${SUFFIX}" "" "mllab.${KIND}"
  WriteRegStr HKCU "${CLASSES}\mllab.${KIND}" "" "mllab ${KIND}"
  WriteRegStr HKCU "${CLASSES}\mllab.${KIND}\DefaultIcon" "" "$INSTDIR\mllab.exe,0"
  WriteRegStr HKCU "${CLASSES}\mllab.${KIND}\shell\open\command" "" '"$INSTDIR\mllab.exe" "%1"'
!macroend

!macro Dissociate SUFFIX KIND
  ReadRegStr $0 HKCU "${CLASSES}\${SUFFIX}" ""
  ${If} $0 == "mllab.${KIND}"
    DeleteRegKey HKCU "${CLASSES}\${SUFFIX}"
    DeleteRegKey HKCU "Software\Microsoft\Windows\CurrentVersion\Explorer\FileExts\${SUFFIX}"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\mllab.${KIND}"
!macroend

!macro ChangePath HOW
  ExecWait '"$INSTDIR\runtime\pythonw.exe" "$INSTDIR\runtime\user_path.py" ${HOW} "$INSTDIR\bin"'
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro AnnounceAssociations
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
  ${IfNot} ${AtLeastBuild} 17763
    MessageBox MB_ICONSTOP "mllab needs Windows 10, version 1809, or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Function RefuseIfThere
  ${If} ${FileExists} $0
    MessageBox MB_ICONSTOP "Installing mllab would replace $0. Move that file away first." /SD IDOK
    SetErrorLevel ${IN_THE_WAY}
    Quit
  ${EndIf}
FunctionEnd

; Only its own uninstaller knows the files of the version in the folder $0.
Function RemoveOlder
  ${DoWhile} ${FileExists} "$0\${UNINSTALLER}"
    StrCpy $1 0
    ExecWait '"$0\${UNINSTALLER}" /S _?=$0' $1
    ${If} $1 != ${STILL_OPEN}
      Delete "$0\${UNINSTALLER}"
      RMDir $0
      ${Break}
    ${EndIf}
    !insertmacro AskToClose
  ${Loop}
FunctionEnd

Function Open
  SetOutPath "$DOCUMENTS"
  Exec '"$INSTDIR\mllab.exe"'
FunctionEnd

; start.py gives the window the same name, so that pinning it to the taskbar pins this shortcut.
Function NameShortcut
  System::Call 'shell32::SHGetPropertyStoreFromParsingName(w "${SHORTCUT}", p 0, i 2, g "${IID_IPropertyStore}", *p 0 r1) i .r0'
  ${If} $0 == 0
    System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID}) p .r2'
    System::Call '*(&w16 "mllab.lab") p .r3'
    System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_LPWSTR},, &i8 r3) p .r4'
    ${IPropertyStore::SetValue} $1 '(r2, r4)'
    ${IPropertyStore::Commit} $1 ""
    ${IUnknown::Release} $1 ""
    System::Free $2
    System::Free $3
    System::Free $4
  ${EndIf}
FunctionEnd

Section
  ${IfNot} ${FileExists} "$INSTDIR\${UNINSTALLER}"
    !insertmacro EachFile RefuseToReplace
  ${EndIf}
  ReadRegStr $0 HKCU "${LISTED}" InstallLocation
  Call RemoveOlder
  StrCpy $0 $INSTDIR
  Call RemoveOlder
  !insertmacro SayOnly "Copying the lab's files…"
  SetOutPath "$INSTDIR"
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  File /r "${FOLDER}/*"

  ; The shortcut starts in this folder, where the lab then offers to save.
  SetOutPath "$DOCUMENTS"
  CreateShortcut "${SHORTCUT}" "$INSTDIR\mllab.exe"
  Call NameShortcut
  !insertmacro Associate .mllab experiment
  !insertmacro Associate .mllesson lesson
  !insertmacro AnnounceAssociations
  !insertmacro ChangePath add

  WriteRegStr HKCU "${LISTED}" DisplayName "mllab"
  WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTED}" DisplayIcon "$INSTDIR\mllab.exe,0"
  WriteRegStr HKCU "${LISTED}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr HKCU "${LISTED}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD HKCU "${LISTED}" NoModify 1
  WriteRegDWORD HKCU "${LISTED}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${LISTED}" EstimatedSize $0
SectionEnd

Section Uninstall
  !insertmacro WaitUntilClosed pythonw.exe
  !insertmacro WaitUntilClosed python.exe
  !insertmacro SayOnly "Removing the lab's files…"
  !insertmacro ChangePath remove
  !insertmacro Dissociate .mllab experiment
  !insertmacro Dissociate .mllesson lesson
  !insertmacro AnnounceAssociations
  Delete "${SHORTCUT}"
  !insertmacro EachFile RemoveFile
  !insertmacro EachCache RemoveCache
  !insertmacro EachFolder RemoveIfEmpty
  Delete "$INSTDIR\${UNINSTALLER}"
  RMDir "$INSTDIR"
  RMDir /r "$LOCALAPPDATA\mllab\compiled"
  RMDir "$LOCALAPPDATA\mllab"
  DeleteRegKey HKCU "${LISTED}"
  SetDetailsPrint both
SectionEnd
