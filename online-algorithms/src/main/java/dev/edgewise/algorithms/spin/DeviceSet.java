package dev.edgewise.algorithms.spin;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Distinct devices that a gang takes together, in the order of its workers. */
public final class DeviceSet {
  private final int[] devices;

  private DeviceSet(int[] devices) {
    this.devices = devices;
  }

  public static DeviceSet of(int... devices) {
    BitSet seen = new BitSet();
    for (int device : devices) {
      if (device < 0) {
        throw new IllegalArgumentException("devices count from 0, so there is no " + device);
      }
      seen.set(device);
    }
    if (devices.length == 0 || seen.cardinality() < devices.length) {
      throw new IllegalArgumentException("a placement needs at least one device, and none twice");
    }
    return new DeviceSet(devices.clone());
  }

  public int size() {
    return devices.length;
  }

  public int get(int position) {
    return devices[position];
  }

  public IntStream stream() {
    return Arrays.stream(devices);
  }

  /** The largest of these devices' entries in a table of times. */
  public long latest(long[] timeByDevice) {
    long latest = Long.MIN_VALUE;
    for (int device : devices) {
      latest = Math.max(latest, timeByDevice[device]);
    }
    return latest;
  }

  boolean within(BitSet set) {
    for (int device : devices) {
      if (!set.get(device)) {
        return false;
      }
    }
    return true;
  }

  void mark(BitSet set, boolean member) {
    for (int device : devices) {
      set.set(device, member);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeviceSet set && Arrays.equals(devices, set.devices);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(devices);
  }

  @Override
  public String toString() {
    return Arrays.toString(devices);
  }
}
