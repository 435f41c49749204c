import { describe, expect, it } from 'vitest';
import { addressPolicy } from '../../runtime/index.js';

// The policy is a pure predicate: nothing here opens a connection.

describe('addressPolicy', () => {
  it.each([
    ['unspecified', ['0.0.0.0', '::']],
    ['loopback', ['127.0.0.1', '127.255.255.254', '::1']],
    ['private', ['10.1.2.3', '172.16.0.0', '172.31.255.255', '192.168.1.1', '100.64.0.1', 'fd00::1']],
    ['link-local', ['169.254.0.1', '169.254.255.255', 'fe80::1', 'fe80::1%eth0']],
    ['multicast and reserved', ['224.0.0.1', '255.255.255.255', '198.18.0.1', 'ff02::1', '2001:db8::1']],
    ['wrapped in IPv6', ['::ffff:10.0.0.1', '::ffff:7f00:1', '::10.0.0.1', '64:ff9b::a00:1', '2002:a00:1::']],
    ['not addresses at all', ['', 'localhost', '127.1']],
  ])('refuses those that are %s', (_, addresses) => {
    expect(addresses.filter(addressPolicy())).toEqual([]);
  });

  // The outermost blocks of IANA's two special-purpose registries, each by its first and last address.
  it.each([
    ['0.0.0.0', '0.255.255.255'],
    ['10.0.0.0', '10.255.255.255'],
    ['100.64.0.0', '100.127.255.255'],
    ['127.0.0.0', '127.255.255.255'],
    ['169.254.0.0', '169.254.255.255'],
    ['172.16.0.0', '172.31.255.255'],
    ['192.0.0.0', '192.0.0.255'],
    ['192.0.2.0', '192.0.2.255'],
    ['192.31.196.0', '192.31.196.255'],
    ['192.52.193.0', '192.52.193.255'],
    ['192.88.99.0', '192.88.99.255'],
    ['192.168.0.0', '192.168.255.255'],
    ['192.175.48.0', '192.175.48.255'],
    ['198.18.0.0', '198.19.255.255'],
    ['198.51.100.0', '198.51.100.255'],
    ['203.0.113.0', '203.0.113.255'],
    ['240.0.0.0', '255.255.255.255'],
  ])('refuses %s to %s, also when mapped or translated to IPv6', (...ends) => {
    const forms = ends.flatMap((address) => [address, `::ffff:${address}`, `64:ff9b::${address}`]);
    expect(forms.filter(addressPolicy())).toEqual([]);
  });

  it.each([
    ['64:ff9b:1::', '64:ff9b:1:ffff::'],
    ['100::', '100:0:0:1:ffff::'],
    ['2001::', '2001:1ff:ffff::'],
    ['2001:db8::', '2001:db8:ffff::'],
    ['2002::', '2002:ffff::'],
    ['2620:4f:8000::', '2620:4f:8000:ffff::'],
    ['3fff::', '3fff:fff:ffff::'],
    ['5f00::', '5f00:ffff::'],
    ['fc00::', 'fdff:ffff::'],
    ['fe80::', 'febf:ffff::'],
  ])('refuses %s to %s', (...ends) => {
    expect(ends.filter(addressPolicy())).toEqual([]);
  });

  it("refuses a cloud platform's internal address, and admits its neighbours", () => {
    const internal = ['168.63.129.16', '::ffff:168.63.129.16', '64:ff9b::a83f:8110'];
    const neighbours = ['168.63.129.15', '168.63.129.17'];
    expect([...internal, ...neighbours].filter(addressPolicy())).toEqual(neighbours);
  });

  it('admits public addresses, also right beside a private range', () => {
    const addresses = [
      '11.0.0.0',
      '172.15.255.255',
      '172.32.0.0',
      '192.31.197.0',
      '192.175.47.255',
      '2001:200::',
      '2600::1',
      '2620:4f:8001::',
      '::ffff:11.0.0.1',
      '64:ff9b::b00:1',
    ];
    expect(addresses.filter(addressPolicy())).toEqual(addresses);
  });

  it('admits the addresses and ranges that are allowed, and no others', () => {
    const isAllowed = addressPolicy(['10.1.0.0/16', '127.0.0.1', 'fd00::/8']);
    const allowed = ['10.1.255.1', '127.0.0.1', 'fd12::1'];
    expect([...allowed, '10.2.0.1', '127.0.0.2', 'fc00::1'].filter(isAllowed)).toEqual(allowed);
  });

  it.each(['localhost', '10.0.0.0/33', '10.0.0.0/', ''])('says that "%s" cannot be allowed', (range) => {
    expect(() => addressPolicy([range])).toThrow(`such as "10.0.0.0/8", not "${range}"`);
  });
});
