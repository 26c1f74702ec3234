package dev.edgewise.loadtests.gangs;

/**
 * A training job of the Philly trace.
 *
 * @param id the number of its record in the input, from 1
 * @param tenant its virtual cluster
 * @param submitSeconds counted from the first usable job of the trace
 * @param devices at least 1
 * @param runSeconds rounded up, so at least 1
 */
public record PhillyJob(
    String id, String tenant, long submitSeconds, int devices, long runSeconds) {
  PhillyJob earlierBy(long seconds) {
    return new PhillyJob(id, tenant, submitSeconds - seconds, devices, runSeconds);
  }
}
