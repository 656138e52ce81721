/* A library that codex.exe imports and Wine 8 lacks.
 *
 * Loading it also mends UnlockFile for that program. Rust unlocks twice, and accepts only the
 * error that Windows gives for the second time. */
#include <string.h>
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) {
    return RtlGenRandom(buffer, (ULONG)size);
}

static BOOL WINAPI unlock_file(HANDLE file, DWORD low, DWORD high, DWORD size_low, DWORD size_high) {
    BOOL done = UnlockFile(file, low, high, size_low, size_high);
    if (!done && GetLastError() == ERROR_LOCK_VIOLATION) SetLastError(ERROR_NOT_LOCKED);
    return done;
}

static void redirect(BYTE *image, IMAGE_IMPORT_DESCRIPTOR *library, const char *name, void *to) {
    IMAGE_THUNK_DATA *names = (void *)(image + library->OriginalFirstThunk);
    IMAGE_THUNK_DATA *addresses = (void *)(image + library->FirstThunk);
    for (int i = 0; names[i].u1.AddressOfData; i++) {
        if (IMAGE_SNAP_BY_ORDINAL(names[i].u1.Ordinal)) continue;
        IMAGE_IMPORT_BY_NAME *import = (void *)(image + names[i].u1.AddressOfData);
        if (strcmp((char *)import->Name, name)) continue;
        DWORD protection;
        VirtualProtect(&addresses[i], sizeof *addresses, PAGE_READWRITE, &protection);
        addresses[i].u1.Function = (ULONG_PTR)to;
        VirtualProtect(&addresses[i], sizeof *addresses, protection, &protection);
    }
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, LPVOID reserved) {
    if (reason != DLL_PROCESS_ATTACH) return TRUE;
    BYTE *image = (BYTE *)GetModuleHandleW(NULL);
    IMAGE_NT_HEADERS *headers = (void *)(image + ((IMAGE_DOS_HEADER *)image)->e_lfanew);
    DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(image + imports); library->Name; library++)
        redirect(image, library, "UnlockFile", unlock_file);
    return TRUE;
}
