#ifndef PLATE_H
#define PLATE_H

typedef struct {
    int n;
    double *now, *next;
} Plate;

Plate *plate_new(int n);
void plate_free(Plate *plate);
void advance(Plate *plate);
void diffuse(int n, const double *from, double *to);
void heat_centre(Plate *plate, double amount);
double hottest(const double *cells, long count);
double checksum(const double *cells, long count);

#endif
