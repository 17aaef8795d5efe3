// expect: same-output
// Into a pipe, stdio holds lines back, and so they come after what is written past it.
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    puts("held back");
    if (write(STDOUT_FILENO, "at once\n", 8) != 8)
        return 1;
    for (int i = 0; i < 2000; i++)
        printf("line\t%d\r\n", i);
    return 0;
}
