"""A DNS server. It reads its zone file for each query, so a test can change the answers."""

from dnslib import QTYPE, RCODE, RR, DNSError, DNSLabel, DNSRecord

CLASSIC_UDP_SIZE = 512
ALIASES_MAX = 8


class Zone:
    def __init__(self, path):
        self.path = path

    def records(self, name):
        zone = RR.fromZone(self.path.read_text(), origin="example.test.", ttl=1)
        found = [record for record in zone if name.matchGlob(record.rname)]
        for record in found:
            record.rname = name
        return found

    def resolve(self, name, kind):
        """The answers, aliases first; None if the name does not exist."""
        answers = []
        for _ in range(ALIASES_MAX):
            records = self.records(name)
            if not records:
                return None
            if records[0].rtype != QTYPE.CNAME or kind == QTYPE.CNAME:
                break
            answers.append(records[0])
            name = records[0].rdata.label
        return answers + [record for record in records if record.rtype == kind]

    def address_of(self, host):
        answers = self.resolve(DNSLabel(host), QTYPE.A)
        return str(answers[-1].rdata) if answers else None

    def answer(self, data, log, limit=CLASSIC_UDP_SIZE):
        try:
            query = DNSRecord.parse(data)
        except DNSError:
            return b""
        log.add(f"\n{query.q.qname}\n".encode())
        reply = query.reply()
        answers = self.resolve(query.q.qname, query.q.qtype)
        if answers is None:
            reply.header.rcode = RCODE.NXDOMAIN
        reply.add_answer(*answers or [])
        if len(reply.pack()) > limit:
            reply = query.reply()
            reply.header.tc = 1
        return reply.pack()

    def converse(self, connection, log):
        with connection.makefile("rb") as stream:
            while size := stream.read(2):
                query = log.add(stream.read(int.from_bytes(size, "big")))
                reply = self.answer(query, log, limit=65535)
                connection.sendall(len(reply).to_bytes(2, "big") + reply)
