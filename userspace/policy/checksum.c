#include "policy/checksum.h"

#include <ctype.h>
#include <zlib.h>

#define CRC32_DIGITS 6

const char *const checksum_names[] = { "none", "luhn", "iban", "crc32", NULL };

/* 0-9, A-Z, a-z; -1 for a separator. */
static int digit_value(unsigned char character)
{
	if (isdigit(character))
		return character - '0';
	if (isupper(character))
		return character - 'A' + 10;
	return islower(character) ? character - 'a' + 36 : -1;
}

static bool luhn_holds(const char *text, size_t length)
{
	int sum = 0, place = 0;

	while (length--) {
		int digit = digit_value(text[length]);

		if (digit >= 0)
			sum += place++ % 2 ? digit * 2 % 10 + digit / 5 : digit;
	}
	return sum % 10 == 0;
}

static bool iban_holds(const char *text, size_t length)
{
	int remainder = 0;

	/* The country and the check digits count last. */
	for (size_t i = 0; i < length; i++) {
		int digit = digit_value(text[(i + 4) % length]);

		if (digit >= 0)
			remainder = (remainder * (digit < 10 ? 10 : 100) + digit) % 97;
	}
	return remainder == 1;
}

static bool crc32_holds(const char *text, size_t length)
{
	long long stated = 0;

	if (length <= CRC32_DIGITS)
		return false;
	for (size_t i = length - CRC32_DIGITS; i < length; i++)
		stated = stated * 62 + digit_value(text[i]);
	return stated == (long long)crc32_z(0, (const Bytef *)text, length - CRC32_DIGITS);
}

bool checksum_holds(enum checksum checksum, const char *text, size_t length)
{
	switch (checksum) {
	case CHECKSUM_LUHN:
		return luhn_holds(text, length);
	case CHECKSUM_IBAN:
		return iban_holds(text, length);
	case CHECKSUM_CRC32:
		return crc32_holds(text, length);
	default:
		return true;
	}
}
