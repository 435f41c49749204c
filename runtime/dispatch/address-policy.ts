import { BlockList, isIP } from 'node:net';
import { kindOf } from '../checks.js';
import { RuntimeError } from '../errors.js';

/**
 * IANA's IPv4 special-purpose registry, and multicast. The few blocks that it marks as globally reachable are
 * anycast services, which a host's own network may answer and which receive no webhooks.
 */
const SPECIAL_IPV4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '168.63.129.16/32', // In no registry: Azure's platform address, which only its own machines reach.
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.31.196.0/24',
  '192.52.193.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '192.175.48.0/24',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
];

/** The blocks of IANA's IPv6 special-purpose registry that lie within the global range, `2000::/3`. */
const SPECIAL_IPV6 = ['2001::/23', '2001:db8::/32', '2002::/16', '2620:4f:8000::/48', '3fff::/20'];

/** A NAT64 gateway forwards these to the IPv4 address in their last 32 bits. */
const SPECIAL_NAT64 = SPECIAL_IPV4.map((range) => {
  const [address, length] = range.split('/');
  return `64:ff9b::${address}/${96 + Number(length)}`;
});

// A BlockList matches `::ffff:a.b.c.d` against its IPv4 rules too.
const ROUTABLE = toBlockList(['0.0.0.0/0', '2000::/3', '64:ff9b::/96']);
const SPECIAL = toBlockList([...SPECIAL_IPV4, ...SPECIAL_IPV6, ...SPECIAL_NAT64]);

/**
 * A predicate for whether a delivery may connect to an IP address: yes if it is public, or among
 * `allowAddresses`, which are addresses or CIDR ranges.
 */
export function addressPolicy(allowAddresses: readonly string[] = []): (address: string) => boolean {
  if (!Array.isArray(allowAddresses)) {
    throw new RuntimeError(
      'INVALID_OPTION',
      `allowAddresses must be an array, but is ${kindOf(allowAddresses)}.`,
    );
  }
  const allowed = toBlockList(allowAddresses);
  return (address) => {
    const family = familyOf(address);
    if (!family) return false;
    return (
      allowed.check(address, family) || (ROUTABLE.check(address, family) && !SPECIAL.check(address, family))
    );
  };
}

function familyOf(address: string): 'ipv4' | 'ipv6' | undefined {
  const version = isIP(address);
  if (version === 0) return undefined;
  return version === 4 ? 'ipv4' : 'ipv6';
}

function toBlockList(ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [, address = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(range) ?? [];
    const family = familyOf(address);
    const bits = family === 'ipv4' ? 32 : 128;
    if (!family || Number(prefix ?? bits) > bits) {
      throw new RuntimeError(
        'INVALID_OPTION',
        `allowAddresses takes IP addresses and ranges such as "10.0.0.0/8", not ${JSON.stringify(range)}.`,
      );
    }
    list.addSubnet(address, Number(prefix ?? bits), family);
  }
  return list;
}
