package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const oneWay = 10 * time.Millisecond

// detour sends all the packets of a network namespace out through the device,
// and accepts them when they come back. Many kernels lack netem, which would do the same.
const detour = `set -e
ip link set lo up
ip link set detour mtu 65000 txqueuelen 10000 up
ip address add 192.0.2.1/32 dev detour
cd /proc/sys/net/ipv4/conf
echo 1 >detour/route_localnet; echo 1 >detour/accept_local; echo 0 >detour/rp_filter; echo 0 >all/rp_filter
ip route add 127.0.0.0/8 dev detour src 127.0.0.1 table 10
ip rule add pref 20 lookup local
ip rule add pref 10 iif lo lookup 10
ip rule delete pref 0`

var delayLine = plain("delay", func(j job) error {
	device, err := openTunnel("detour")
	if err != nil {
		return err
	}
	defer device.Close()
	go reflectLater(device)
	for _, command := range [][]string{{"sh", "-c", detour}, j.Command} {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return err
		}
	}
	return nil
})

func openTunnel(name string) (*os.File, error) {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return nil, err
	}
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("/dev/net/tun: %w", err)
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		unix.Close(fd)
		return nil, fmt.Errorf("/dev/net/tun: %w", err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

func reflectLater(device *os.File) {
	type packet struct {
		data []byte
		due  time.Time
	}
	line := make(chan packet, 1<<14)
	defer close(line)
	go func() {
		for p := range line {
			time.Sleep(time.Until(p.due))
			_, _ = device.Write(p.data) // TCP sends a lost packet again
		}
	}()
	for buffer := make([]byte, 1<<16); ; {
		n, err := device.Read(buffer)
		if err != nil {
			return
		}
		line <- packet{slices.Clone(buffer[:n]), time.Now().Add(oneWay)}
	}
}

// delayed puts a contender in a network namespace of its own, with a slow loopback.
func delayed(c contender) contender {
	c.command = append([]string{"unshare", "--map-root-user", "--net"}, delayLine("", job{Command: c.command}).command...)
	return c
}

func delayedLink(b *bench) {
	if _, err := delayed(contender{command: []string{"true"}}).run(b.ctx); err != nil {
		b.skip(fmt.Sprint("cannot make a delayed link: ", err))
		return
	}
	j := job{N: b.size(20, 3)}
	runs := b.repeat(1, delayed(streamTrips("one element", j)), delayed(rawTrips("raw TCP", j)))
	b.compare(tripTime, runs[0], runs[1], goal{})
	j = job{N: b.size(300, 2)}
	runs = b.alternate(delayed(floatStream("float64", j)), delayed(rawStream("raw TCP", j)))
	b.compare(bandwidth, runs[0], runs[1], atLeast(0.5))
}
