/* `taskkill /F /T /PID N`. Wine 8's own has no /T. */
#include <wchar.h>
#include <windows.h>
#include <tlhelp32.h>

#define NOT_FOUND 128

static BOOL end_tree(DWORD pid) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    BOOL ended = TerminateProcess(OpenProcess(PROCESS_TERMINATE, FALSE, pid), 1);
    PROCESSENTRY32W other = {.dwSize = sizeof other};
    for (BOOL more = Process32FirstW(snapshot, &other); ended && more;
         more = Process32NextW(snapshot, &other))
        if (other.th32ParentProcessID == pid) end_tree(other.th32ProcessID);
    CloseHandle(snapshot);
    return ended;
}

int wmain(int count, wchar_t **arguments) {
    return end_tree(wcstoul(arguments[count - 1], NULL, 10)) ? 0 : NOT_FOUND;
}
