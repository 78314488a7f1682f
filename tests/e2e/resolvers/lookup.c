/* Connects to port 9000 of a name. The test builds it with musl, for the sake of its resolver. */
#include <netdb.h>

int main(int argc, char **argv)
{
	struct addrinfo *found;

	if (argc != 2 ||
	    getaddrinfo(argv[1], "9000", &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found))
		return 1;
	return connect(socket(found->ai_family, SOCK_STREAM, 0), found->ai_addr, found->ai_addrlen);
}
