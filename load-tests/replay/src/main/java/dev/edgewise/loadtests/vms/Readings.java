package dev.edgewise.loadtests.vms;

import java.util.List;

/**
 * One VM's readings, oldest first. There is at least one.
 *
 * @param skipped how many rows held none
 */
record Readings(String name, List<Reading> all, long skipped) {
  record Reading(long second, double utilisation) {}
}
