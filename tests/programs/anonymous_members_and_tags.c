// expect: distributed
// Members that have no name of their own, and a function whose result type defines a tag.
#include <stdio.h>

typedef struct {
    int tag;
    union {
        double v[3];
        struct { double x, y, z; };
    };
} Point;
static Point p[300];
static double out[300], few[9];

static enum status { FINE, FULL } grow(int n)
{
    for (int i = 0; i < n; i++) few[i] += 1;
    return n < 9 ? FINE : FULL;
}

static double push(Point *q) { return q->v[1] += 1; }
static double mix(double a, double b) { return a + 10 * b; }

int main(int count, char **words)
{
    (void)words;
    for (int i = 0; i < 300; i++) {
        Point *q = &p[i];
        q->v[i % 3] = i;
        q->z += q->y + 1;
        out[i] = p[i].x + 2 * p[i].v[1] + 3 * p[i].v[2];
    }
    for (int i = 0; i < 300; i++) out[i] += mix(push(&p[i]), p[i].y);
    for (int t = 0; t < 3; t++) {
        grow(count);
        printf("%g %g\n", few[0], out[200 + t]);
    }
    return 0;
}
