; Inno Setup 6.3 or later. build.py defines Version and Frozen.

[Setup]
AppId=org.facelens.FaceLens
AppName=FaceLens
AppVersion={#Version}
AppPublisher=The FaceLens developers
PrivilegesRequired=lowest
; Where {autopf} leads without an administrator. Wine cannot expand that constant.
DefaultDirName={localappdata}\Programs\FaceLens
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
InfoBeforeFile=..\licences\README.txt
UninstallDisplayIcon={app}\facelens-window.exe
Compression=lzma2/max
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: desktopicon; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An upgrade must not leave the earlier version's libraries behind.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Frozen}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion
Source: "{#Frozen}\_internal\NOTICES.txt"; DestDir: "{app}"

[Icons]
Name: "{autoprograms}\FaceLens"; Filename: "{app}\facelens-window.exe"
Name: "{autodesktop}\FaceLens"; Filename: "{app}\facelens-window.exe"; Tasks: desktopicon

[Registry]
; FaceLens writes this itself if the user has it start at login.
Root: HKCU; Subkey: "Software\Microsoft\Windows\CurrentVersion\Run"; ValueName: "FaceLens"; ValueType: none; Flags: dontcreatekey uninsdeletevalue

[Run]
Filename: "{app}\facelens-window.exe"; Description: "{cm:LaunchProgram,FaceLens}"; Flags: nowait postinstall skipifsilent
