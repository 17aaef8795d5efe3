// expect: distributed
// What a nest stores in a mapped file must be there for whatever reads the file.
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 4096 };

int main(void)
{
    int file = open("mapped.bin", O_RDWR | O_CREAT, 0644);
    if (ftruncate(file, N * sizeof(double)))
        return 1;
    double *map = mmap(0, N * sizeof *map, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), last;
    for (int i = 0; i < N; i++)
        map[i] = i + 1;
    if (pread(file, &last, sizeof last, (N - 1) * sizeof last) > 0)
        printf("%g\n", last);
    fflush(stdout);
    for (int i = 0; i < N; i++)
        map[i] *= 3;
    _exit(0);
}
