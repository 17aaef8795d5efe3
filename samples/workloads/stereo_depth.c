// Depth from two photographs, by matching blocks. Usage: stereo_depth [height] [disparities]
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define WINDOW 4

typedef struct {
    int width, height;
    unsigned char *pixels;
} Image;

#define PIXEL(image, x, y) ((image)->pixels[(y) * (image)->width + (x)])

static Image new_image(int width, int height)
{
    Image image = {width, height, calloc((size_t)width * height, 1)};
    if (!image.pixels) exit(1);
    return image;
}

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static void blur(const Image *in, Image *out)
{
    static const int kernel[5] = {1, 4, 6, 4, 1};
    for (int y = 0; y < in->height; y++)
        for (int x = 0; x < in->width; x++) {
            int sum = 0;
            for (int dy = -2; dy <= 2; dy++)
                for (int dx = -2; dx <= 2; dx++)
                    sum += kernel[dy + 2] * kernel[dx + 2] *
                           PIXEL(in, clamp(x + dx, 0, in->width - 1), clamp(y + dy, 0, in->height - 1));
            PIXEL(out, x, y) = (sum + 128) >> 8;
        }
}

static void match(const Image *left, const Image *right, int disparities, Image *depth)
{
    for (int y = WINDOW; y < left->height - WINDOW; y++)
        for (int x = WINDOW + disparities; x < left->width - WINDOW; x++) {
            int best = INT_MAX;
            for (int d = 0; d < disparities; d++) {
                int cost = 0;
                for (int dy = -WINDOW; dy <= WINDOW; dy++)
                    for (int dx = -WINDOW; dx <= WINDOW; dx++)
                        cost += abs(PIXEL(left, x + dx, y + dy) - PIXEL(right, x + dx - d, y + dy));
                if (cost < best) {
                    best = cost;
                    PIXEL(depth, x, y) = d;
                }
            }
        }
}

int main(int argc, char **argv)
{
    int height = argc > 1 ? atoi(argv[1]) : 750, width = height * 4 / 3;
    int disparities = argc > 2 ? atoi(argv[2]) : 64;
    Image noise = new_image(width, height), left = new_image(width, height);
    Image right = new_image(width, height), depth = new_image(width, height);

    for (int i = 0; i < width * height; i++) noise.pixels[i] = rand() % 256;
    blur(&noise, &right);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int shift = (x / 100 + y / 80) * 5 % disparities;
            PIXEL(&left, x, y) = PIXEL(&right, clamp(x - shift, 0, width - 1), y);
        }
    match(&left, &right, disparities, &depth);

    long histogram[256] = {0}, total = 0;
    for (int i = 0; i < width * height; i++) histogram[depth.pixels[i]]++;
    for (int d = 0; d < 256; d++) total += d * histogram[d];
    printf("%ld %ld %ld\n", total, histogram[0], histogram[5]);
    return 0;
}
