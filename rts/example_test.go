package rts_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
)

var where = eden.NewProcess("where", func(ctx context.Context, greeting string) (string, error) {
	return fmt.Sprint(greeting, " from PE ", eden.SelfPE(ctx)), nil
})

func ExampleMain() {
	rts.Main(func(ctx context.Context) error {
		greeting, err := where.Run(ctx, "hello")
		fmt.Println(greeting)
		return err
	})
	// Output: hello from PE 0
}

// A server starts one runtime, and takes a context from it for each request. A
// client that hangs up then cancels its job, on every PE.
func ExampleStart() {
	runtime, err := rts.Start(context.Background(), rts.Config{PEs: 3}) // before any side effect, such as listening
	if err != nil {
		log.Panic(err)
	}
	defer runtime.Close()

	greet := func(w http.ResponseWriter, r *http.Request) {
		ctx := runtime.Context(r.Context())
		greeting, err := eden.Instantiate(ctx, where, r.FormValue("say"), eden.On(2)).Await(ctx)
		if err != nil {
			log.Print(err) // with the stack, if it was a panic
			http.Error(w, "the job failed", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprint(w, greeting)
	}

	response := httptest.NewRecorder()
	greet(response, httptest.NewRequest(http.MethodGet, "/?say=hello", nil))
	fmt.Println(response.Code, response.Body)
	// Output: 200 hello from PE 2
}
