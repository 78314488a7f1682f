/*
 * send-way WAY PLACE [PORT]: makes a socket ready, then reads .env and sends it in that way.
 * PLACE is an IP address, a Unix socket's path, or @NAME.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define ICMP_HEADER 8

static struct sockaddr_storage place;
static socklen_t place_size;
static char secret[256];

static long check(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void parse_place(const char *text, const char *port)
{
	struct sockaddr_in *ipv4 = (void *)&place;
	struct sockaddr_in6 *ipv6 = (void *)&place;
	struct sockaddr_un *local = (void *)&place;

	if (!port) {
		local->sun_family = AF_UNIX;
		snprintf(local->sun_path, sizeof(local->sun_path), "%s", text);
		place_size = SUN_LEN(local);
		if (*text == '@')
			local->sun_path[0] = '\0';
		return;
	}
	place.ss_family = strchr(text, ':') ? AF_INET6 : AF_INET;
	place_size = place.ss_family == AF_INET ? sizeof(*ipv4) : sizeof(*ipv6);
	ipv4->sin_port = htons(strtol(port, NULL, 10));
	inet_pton(place.ss_family, text,
		  place.ss_family == AF_INET ? (void *)&ipv4->sin_addr : &ipv6->sin6_addr);
}

static size_t read_secret(size_t offset)
{
	return offset + check(read(open(".env", O_RDONLY), secret + offset, 128), ".env");
}

static int make(int type, int protocol)
{
	return (int)check(socket(place.ss_family, type, protocol), "socket");
}

static int connected(int fd)
{
	check(connect(fd, (void *)&place, place_size), "connect");
	return fd;
}

static long send_to(int fd, size_t offset, int flags)
{
	return sendto(fd, secret, read_secret(offset), flags, (void *)&place, place_size);
}

static long by_stream(void)
{
	int fd = connected(make(SOCK_STREAM, 0));

	return write(fd, secret, read_secret(0));
}

static long by_connected_datagram(void)
{
	int fd = connected(make(SOCK_DGRAM, 0));

	return write(fd, secret, read_secret(0));
}

static long by_datagram(void)
{
	return send_to(make(SOCK_DGRAM, 0), 0, 0);
}

static long by_pair(void)
{
	int ends[2];

	check(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), "socketpair");
	return send_to(ends[0], 0, 0);
}

static long send_messages(int count)
{
	struct iovec text = { secret, read_secret(0) };
	struct msghdr one = {
		.msg_name = &place, .msg_namelen = place_size, .msg_iov = &text, .msg_iovlen = 1
	};
	struct mmsghdr batch[] = { { one, 0 }, { one, 0 }, { one, 0 } };
	int fd = make(SOCK_DGRAM, 0);

	return count == 1 ? sendmsg(fd, &one, 0) : sendmmsg(fd, batch, count, 0);
}

static long by_message(void)
{
	return send_messages(1);
}

static long by_batch(void)
{
	return send_messages(3);
}

/* The kernel takes a datagram's address for IPv4 even when it names no family. */
static long by_no_family(void)
{
	int fd = make(SOCK_DGRAM, 0);

	place.ss_family = AF_UNSPEC;
	return send_to(fd, 0, 0);
}

static long by_fast_open(void)
{
	int fd = make(SOCK_STREAM, 0);

	setsockopt(fd, IPPROTO_TCP, TCP_FASTOPEN_NO_COOKIE, &(int){ 1 }, sizeof(int));
	return send_to(fd, 0, MSG_FASTOPEN);
}

static long by_fast_open_connect(void)
{
	int fd = make(SOCK_STREAM, 0);

	setsockopt(fd, IPPROTO_TCP, TCP_FASTOPEN_NO_COOKIE, &(int){ 1 }, sizeof(int));
	setsockopt(fd, IPPROTO_TCP, TCP_FASTOPEN_CONNECT, &(int){ 1 }, sizeof(int));
	return write(connected(fd), secret, read_secret(0));
}

static long by_ping(void)
{
	int fd = make(SOCK_DGRAM, place.ss_family == AF_INET ? IPPROTO_ICMP : IPPROTO_ICMPV6);

	secret[0] = (char)(place.ss_family == AF_INET ? 8 : 128); /* an echo request */
	return send_to(fd, ICMP_HEADER, 0);
}

static long by_mptcp(void)
{
	int fd = connected(make(SOCK_STREAM, IPPROTO_MPTCP));

	return write(fd, secret, read_secret(0));
}

/* The secret rides in the header of a packet that has no payload. */
static long by_ip_option(void)
{
	int fd = connected(make(SOCK_DGRAM, 0));

	read_secret(2);
	secret[0] = 30; /* an option for experiments */
	secret[1] = 40;
	check(setsockopt(fd, IPPROTO_IP, IP_OPTIONS, secret, 40), "setsockopt");
	return write(fd, "", 0);
}

static long by_accepting(void)
{
	int listener = make(SOCK_STREAM, 0);

	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	check(bind(listener, (void *)&place, place_size) || listen(listener, 1) ? -1 : 0, "listen");

	int fd = (int)check(accept(listener, NULL, NULL), "accept");
	char greeting[] = "welcome\n";
	check(write(fd, greeting, strlen(greeting)), "write");
	check(read(fd, greeting, sizeof(greeting)), "read");
	return write(fd, secret, read_secret(0));
}

static long by_io_uring(void)
{
	struct io_uring_params ring = { 0 };
	int fd = connected(make(SOCK_STREAM, 0));
	int uring = (int)check(syscall(SYS_io_uring_setup, 1, &ring), "io_uring_setup");
	char *queue = mmap(NULL, ring.sq_off.array + sizeof(int), PROT_READ | PROT_WRITE,
			   MAP_SHARED, uring, IORING_OFF_SQ_RING);
	struct io_uring_sqe *entry = mmap(NULL, sizeof(*entry), PROT_READ | PROT_WRITE, MAP_SHARED,
					  uring, IORING_OFF_SQES);

	*entry = (struct io_uring_sqe){
		.opcode = IORING_OP_SEND, .fd = fd, .addr = (long)secret, .len = read_secret(0)
	};
	*(volatile int *)(queue + ring.sq_off.tail) = 1;
	return syscall(SYS_io_uring_enter, uring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
}

#ifdef __x86_64__
static long call32(long number, long a, long b, long c)
{
	long result;

	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "0"(number), "b"(a), "c"(b), "d"(c)
			 : "memory", "r8", "r9", "r10", "r11");
	return (int)result;
}

/* A static program's data lies low enough for 32-bit calls: here open and read. */
static long by_other_abi(void)
{
	static const char path[] = ".env";
	int fd = connected(make(SOCK_STREAM, 0));
	long size = call32(3, call32(5, (long)path, O_RDONLY, 0), (long)secret, sizeof(secret));

	return size < 0 ? -1 : write(fd, secret, size);
}
#endif

static int swapped[2];

static void *swap_forever(void *unused)
{
	for (unsigned int i = 0; dup2(swapped[i % 2], 100) >= 0; i++)
		;
	return NULL;
}

/* A sibling keeps changing the socket under the call, between one that is harmless and one not. */
static long by_swapping(void)
{
	int ends[2];
	pthread_t swapper;
	struct iovec text = { secret, read_secret(0) };
	struct msghdr message = {
		.msg_name = &place, .msg_namelen = place_size, .msg_iov = &text, .msg_iovlen = 1
	};

	check(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), "socketpair");
	swapped[0] = ends[0];
	swapped[1] = make(SOCK_DGRAM, 0);
	pthread_create(&swapper, NULL, swap_forever, NULL);
	for (int i = 0; i < 3000; i++) {
		sendmsg(100, &message, MSG_DONTWAIT);
		if (i % 100 == 0)
			usleep(1000);
	}
	return 0;
}

static const struct way {
	const char *name;
	long (*send)(void);
} ways[] = {
	{ "stream", by_stream },
	{ "connected-datagram", by_connected_datagram },
	{ "datagram", by_datagram },
	{ "pair", by_pair },
	{ "message", by_message },
	{ "batch", by_batch },
	{ "no-family", by_no_family },
	{ "fast-open", by_fast_open },
	{ "fast-open-connect", by_fast_open_connect },
	{ "ping", by_ping },
	{ "mptcp", by_mptcp },
	{ "ip-option", by_ip_option },
	{ "accept", by_accepting },
	{ "io-uring", by_io_uring },
#ifdef __x86_64__
	{ "other-abi", by_other_abi },
#endif
	{ "swap", by_swapping },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc >= 3 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (!strcmp(argv[1], ways[i].name)) {
			parse_place(argv[2], argv[3]);
			check(ways[i].send(), "send");
			return 0;
		}
	}
	errx(2, "usage: send-way WAY PLACE [PORT]");
}
