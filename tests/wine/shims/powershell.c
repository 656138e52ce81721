/* No PowerShell runs under Wine 8, so this one has cmd run the text after -Command. */
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

int wmain(int count, wchar_t **arguments) {
    static wchar_t line[32768];
    wchar_t *script = arguments[count - 1];
    /* Codex puts a line that sets the output's encoding before a command of the model's. */
    wchar_t *newline = wcschr(script, L'\n');
    if (newline && wcsstr(script, L"OutputEncoding")) script = newline + 1;
    if ((newline = wcschr(script, L'\n'))) *newline = L'\0';
    if (wcsncmp(script, L"cmd ", 4)) wcscpy(line, L"cmd /d /c ");
    wcsncat(line, script, ARRAYSIZE(line) - 16);

    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    DWORD code = 1;
    if (CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
        WaitForSingleObject(child.hProcess, INFINITE);
        GetExitCodeProcess(child.hProcess, &code);
    }
    return code;
}
