package engine

import "os"

var openMPI = engine{
	name: "Open MPI",
	rank: "OMPI_COMM_WORLD_RANK",
	size: "OMPI_COMM_WORLD_SIZE",
	describe: func(seat *Seat) error {
		// Before version 5 the namespace is a short hash, so mpirun's address is added.
		seat.Job = os.ExpandEnv("$PMIX_NAMESPACE$OMPI_MCA_orte_hnp_uri")
		seat.OneHost = os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE") == os.Getenv("OMPI_COMM_WORLD_SIZE")
		return nil
	},
}
