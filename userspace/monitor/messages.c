#include "monitor/messages.h"

#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "base/process.h"
#include "base/words.h"

#define KEPT_MAX 500

static struct {
	pthread_mutex_t lock;
	strings_t lines;
	struct word *known;
	size_t excess;
} kept = { .lock = PTHREAD_MUTEX_INITIALIZER };

/* Not one that the agent made for a command: there the message is for the model to read. */
static bool is_users_terminal(int stream)
{
	unsigned int device, own;

	if (ioctl(stream, TIOCGDEV, &device))
		return false;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (isatty(fd) && !ioctl(fd, TIOCGDEV, &own) && own == device)
			return true;
	return false;
}

/* A program that draws the screen itself also reads each key as it comes. */
static bool would_garble(int stream)
{
	struct termios mode;

	return !tcgetattr(stream, &mode) && !(mode.c_lflag & ICANON) && is_users_terminal(stream);
}

static void keep(const char *message)
{
	pthread_mutex_lock(&kept.lock);
	if (words_add(&kept.known, message)) {
		if (kept.lines.count < KEPT_MAX)
			list_add(&kept.lines, text_copy(message));
		else
			kept.excess++;
	}
	pthread_mutex_unlock(&kept.lock);
}

void messages_tell(const struct run_plan *plan, pid_t pid, const char *message)
{
	cleanup_fd int theirs = pid ? process_take_fd(pid, STDERR_FILENO) : -ESRCH;
	struct pollfd stream = { .fd = theirs < 0 ? STDERR_FILENO : theirs, .events = POLLOUT };
	cleanup_free char *shown = text_printable(message);
	with_rights_of(plan->user);

	if (plan->quiet)
		return;
	if (poll(&stream, 1, 0) <= 0 || stream.revents != POLLOUT || would_garble(stream.fd) ||
	    dprintf(stream.fd, "driftgate: %.*s\n", PIPE_BUF - 16, shown) < 0)
		keep(message);
}

void messages_flush(void)
{
	pthread_mutex_lock(&kept.lock);
	list_for_each(line, &kept.lines)
		log_line("%s", *line);
	if (kept.excess)
		log_line("and %zu more such messages", kept.excess);
	pthread_mutex_unlock(&kept.lock);
}
