"""The search of a GeoIP tree, against the networks that its database was written from."""

import ipaddress
import random

from support import FolderTest, output, rows

DATA_SEPARATOR_SIZE = 16
# Offsets in the data section that set the top four bits of a tree record in different ways.
RECORD_OFFSETS = {
    24: [0, 0x100000, 0xA00000, 0xF00000],
    28: [0, 0x1000000, 0xA000000, 0xF000000],
    32: [0, 0x1000000, 0x10000000, 0x21000000],
}
RECORD_STRIDE = 64


def encode_text(text):
    return bytes([0x40 | len(text)]) + text.encode()


def encode_map(**members):
    pairs = (encode_text(key) + value for key, value in members.items())
    return bytes([0xE0 | len(members)]) + b"".join(pairs)


def encode_integer(value, size):
    return bytes([{2: 0xA2, 4: 0xC4}[size]]) + value.to_bytes(size)


def encode_node(left, right, record_size):
    if record_size != 28:
        return left.to_bytes(record_size // 8) + right.to_bytes(record_size // 8)
    middle = bytes([left >> 24 << 4 | right >> 24])
    return (left & 0xFFFFFF).to_bytes(3) + middle + (right & 0xFFFFFF).to_bytes(3)


def list_bits(network, ip_version):
    """An IPv6 database has the IPv4 networks under ::/96."""
    bits = f"{int(network.network_address):0{network.max_prefixlen}b}"[: network.prefixlen]
    return [0] * (96 if network.version < ip_version else 0) + [int(bit) for bit in bits]


def write_database(path, networks, record_size, ip_version):
    """Gives each of the disjoint `networks` its index plus one as its ASN. The file is sparse."""
    offsets = [
        RECORD_OFFSETS[record_size][index % 4] + index * RECORD_STRIDE
        for index in range(len(networks))
    ]
    nodes = [[None, None]]
    leaves = {}
    for network, offset in zip(networks, offsets, strict=True):
        *bits, last_bit = list_bits(network, ip_version)
        node = 0
        for bit in bits:
            if nodes[node][bit] is None:
                nodes[node][bit] = len(nodes)
                nodes.append([None, None])
            node = nodes[node][bit]
        leaves[node, last_bit] = offset
    for (node, bit), offset in leaves.items():
        nodes[node][bit] = len(nodes) + DATA_SEPARATOR_SIZE + offset
    with path.open("wb") as file:
        for children in nodes:
            left, right = (len(nodes) if child is None else child for child in children)
            file.write(encode_node(left, right, record_size))
        data_start = file.tell() + DATA_SEPARATOR_SIZE
        for index, offset in enumerate(offsets):
            file.seek(data_start + offset)
            file.write(encode_map(asn=encode_integer(index + 1, 4)))
        file.seek(data_start + max(offsets) + RECORD_STRIDE)
        file.write(b"\xab\xcd\xefMaxMind.com")
        file.write(
            encode_map(
                binary_format_major_version=encode_integer(2, 2),
                binary_format_minor_version=encode_integer(0, 2),
                build_epoch=b"\x01\x02\x01",  # The 64-bit integer 1.
                database_type=encode_text("Test"),
                description=encode_map(),
                ip_version=encode_integer(ip_version, 2),
                languages=b"\x00\x04",  # An empty array.
                node_count=encode_integer(len(nodes), 4),
                record_size=encode_integer(record_size, 2),
            )
        )


def generate_networks(generator, ip_version):
    """Returns disjoint networks, among them sibling host addresses at the full depth."""
    if ip_version == 4:
        network_type, width, texts = ipaddress.IPv4Network, 32, ["0.0.0.0/32", "0.0.0.1/32"]
        texts.append("255.255.255.255/32")
    else:
        network_type, width, texts = ipaddress.IPv6Network, 128, ["2001:db8::", "2001:db8::1"]
    networks = [network_type(text) for text in texts]
    while len(networks) < 80:
        address = generator.randrange(1 << width - 3, 1 << width)
        network = network_type((address, generator.randint(6, width)), strict=False)
        if not any(network.overlaps(other) for other in networks):
            networks.append(network)
    return networks


def list_addresses(networks):
    """Returns the first and last address of each network, and the two beside it."""
    addresses = []
    for network in networks:
        first, last = int(network[0]), int(network[-1])
        values = [
            value % (1 << network.max_prefixlen) for value in (first - 1, first, last, last + 1)
        ]
        addresses += map(type(network[0]), values)
    return addresses


class TreeSearch(FolderTest):
    def assert_lookups(self, networks, addresses, record_size, ip_version):
        path = self.folder / "test.mmdb"
        write_database(path, networks, record_size, ip_version)
        expected = [
            [next((str(i + 1) for i, each in enumerate(networks) if address in each), "-")]
            for address in addresses
        ]
        log = "".join(f'{{"client":"{address}"}}\n' for address in addresses).encode()
        actual = output("filter", "--select", "asn", "--geoip", path, stdin=log)
        self.assertEqual(expected, rows(actual))

    def test_every_record_size_and_ip_version(self):
        generator = random.Random(19)
        ipv4_networks, ipv6_networks = (generate_networks(generator, version) for version in (4, 6))
        addresses = list_addresses(ipv4_networks + ipv6_networks)
        generator.shuffle(addresses)
        for record_size in RECORD_OFFSETS:
            for name, ip_version, networks in (
                ("IPv4 only", 4, ipv4_networks),
                ("both", 6, ipv4_networks + ipv6_networks),
                ("IPv6 only", 6, ipv6_networks),
            ):
                with self.subTest(name, record_size=record_size):
                    self.assert_lookups(networks, addresses, record_size, ip_version)

    def test_a_network_that_contains_all_of_ipv4(self):
        path = self.folder / "test.mmdb"
        write_database(path, [ipaddress.ip_network("::/64")], 24, 6)
        log = b'{"client":"192.0.2.1"}\n{"client":"::ffff:192.0.2.1"}\n{"client":"0:0:0:1::"}\n'
        actual = output("filter", "--select", "asn", "--geoip", path, stdin=log)
        self.assertEqual([["1"], ["1"], ["-"]], rows(actual))
