/* The few facts about an outgoing packet that the gate needs. */
#pragma once

#include "bpf/kernel.h"

#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/tcp.h>

#define DATAGRAM_HEADER_BYTES 8

struct packet {
	__u32 source[4];
	__u32 destination[4];
	__u16 source_port;
	__u16 destination_port;
	__u32 offset; /* of the payload */
	__u32 payload;
	__u32 sequence; /* of the payload's first byte */
	__u8 protocol;
	bool ipv6;
	bool syn, ack, rst;
};

/* Refuses IP options and extension headers, which can route a packet through another host. */
static __always_inline bool read_network_header(struct __sk_buff *skb, struct packet *packet)
{
	struct ipv6hdr ipv6;
	struct iphdr ipv4;

	packet->ipv6 = skb->protocol == bpf_htons(ETH_P_IPV6);
	if (packet->ipv6) {
		if (bpf_skb_load_bytes(skb, 0, &ipv6, sizeof(ipv6)))
			return false;
		__builtin_memcpy(packet->source, &ipv6.saddr, sizeof(ipv6.saddr));
		__builtin_memcpy(packet->destination, &ipv6.daddr, sizeof(ipv6.daddr));
		packet->protocol = ipv6.nexthdr;
		packet->offset = sizeof(ipv6);
		return true;
	}

	if (bpf_skb_load_bytes(skb, 0, &ipv4, sizeof(ipv4)))
		return false;
	packet->source[2] = packet->destination[2] = bpf_htonl(0xffff);
	packet->source[3] = ipv4.saddr;
	packet->destination[3] = ipv4.daddr;
	packet->protocol = ipv4.protocol;
	packet->offset = sizeof(ipv4);
	return ipv4.version == 4 && ipv4.ihl == sizeof(ipv4) / 4;
}

static __always_inline bool packet_read(struct __sk_buff *skb, struct packet *packet)
{
	struct tcphdr tcp = { 0 };

	if (!read_network_header(skb, packet))
		return false;

	switch (packet->protocol) {
	case IPPROTO_TCP:
		if (bpf_skb_load_bytes(skb, packet->offset, &tcp, sizeof(tcp)))
			return false;
		packet->offset += tcp.doff * 4;
		break;
	case IPPROTO_UDP: /* its ports lie where TCP's do */
		if (bpf_skb_load_bytes(skb, packet->offset, &tcp, 2 * sizeof(__u16)))
			return false;
		packet->offset += DATAGRAM_HEADER_BYTES;
		break;
	case IPPROTO_ICMP:
	case IPPROTO_ICMPV6:
		break;
	default:
		return false;
	}

	packet->source_port = tcp.source;
	packet->destination_port = tcp.dest;
	packet->syn = tcp.syn;
	packet->ack = tcp.ack;
	packet->rst = tcp.rst;
	packet->sequence = bpf_ntohl(tcp.seq) + tcp.syn;
	packet->payload = skb->len - packet->offset;
	return true;
}

/* The socket on this host that would get the packet. The caller releases it. */
static __always_inline struct bpf_sock *packet_receiver(struct __sk_buff *skb,
							const struct packet *packet)
{
	struct bpf_sock_tuple tuple = { 0 };
	__u32 size = packet->ipv6 ? sizeof(tuple.ipv6) : sizeof(tuple.ipv4);

	if (packet->ipv6) {
		__builtin_memcpy(tuple.ipv6.saddr, packet->source, sizeof(packet->source));
		__builtin_memcpy(tuple.ipv6.daddr, packet->destination, sizeof(packet->source));
		tuple.ipv6.sport = packet->source_port;
		tuple.ipv6.dport = packet->destination_port;
	} else {
		tuple.ipv4.saddr = packet->source[3];
		tuple.ipv4.daddr = packet->destination[3];
		tuple.ipv4.sport = packet->source_port;
		tuple.ipv4.dport = packet->destination_port;
	}

	if (packet->protocol == IPPROTO_TCP)
		return bpf_sk_lookup_tcp(skb, &tuple, size, BPF_F_CURRENT_NETNS, 0);
	if (packet->protocol == IPPROTO_UDP)
		return bpf_sk_lookup_udp(skb, &tuple, size, BPF_F_CURRENT_NETNS, 0);
	return NULL;
}
