// Two MPI ranks: "pingpong trips N" or "pingpong stream N", with N slices of 1 MiB.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLICE = 1 << 20 };

static void trips(int rank, long n) {
    long at = 0;
    double began = 0;
    for (long i = 0; i < n; i++) {
        if (i == 1) began = MPI_Wtime();
        if (rank == 0) MPI_Send(&at, 1, MPI_LONG, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(&at, 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) {
            at++;
            MPI_Send(&at, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD);
        }
    }
    if (rank == 0) {
        fprintf(stderr, "figure %g round trip\n", (MPI_Wtime() - began) / (n - 1));
        printf("%ld\n", at);
    }
}

static void stream(int rank, long n) {
    char *slice = calloc(SLICE, 1);
    double began = MPI_Wtime();
    for (long i = 0; i < n; i++)
        if (rank == 1) MPI_Send(slice, SLICE, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        else MPI_Recv(slice, SLICE, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 0) {
        fprintf(stderr, "figure %g bandwidth\n", n * SLICE / (MPI_Wtime() - began));
        printf("%ld\n", n * SLICE);
    }
    free(slice);
}

int main(int argc, char **argv) {
    int rank;
    if (argc != 3) return 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    (strcmp(argv[1], "trips") == 0 ? trips : stream)(rank, atol(argv[2]));
    return MPI_Finalize();
}
