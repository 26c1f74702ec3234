package dev.edgewise.advice;

import dev.edgewise.tables.input.Sheet;
import java.util.List;

/** The columns of the tables of runs and prices, each with the titles that people give it. */
enum Column implements Sheet.Column {
  VM_TYPE("vm_type", "machine type", "instance type", "machine", "instance", "vm", "type"),
  NODES(
      "nodes",
      "node count",
      "workers",
      "machines",
      "instances",
      "vms",
      "vm count",
      "cluster size",
      "instance count",
      "machine count",
      "worker count",
      "num nodes",
      "num instances",
      "num machines",
      "num workers",
      "number of nodes",
      "number of instances",
      "number of machines",
      "number of workers",
      "count"),
  SECONDS(
      "runtime_s",
      "runtime sec",
      "runtime secs",
      "runtime seconds",
      "duration s",
      "duration sec",
      "duration seconds",
      "elapsed s",
      "time s",
      "seconds"),
  MINUTES(
      "runtime_min",
      "runtime mins",
      "runtime minutes",
      "duration min",
      "duration minutes",
      "time min",
      "minutes"),
  HOURS("runtime_h", "runtime hours", "duration h", "duration hours", "time h", "hours"),
  MILLISECONDS("runtime_ms", "duration ms", "elapsed ms", "time ms"),
  RUNTIME("runtime", "duration", "elapsed", "elapsed time"),
  COMPLETED("completed", "succeeded", "success", "ok", "status", "result", "outcome"),
  FAILED("failed"),
  EXIT_CODE("exit_code", "exit status", "return code"),
  WORKLOAD("workload", "job"),
  APP("app", "application"),
  INPUT_SIZE(
      "input_size",
      "data size",
      "dataset size",
      "input bytes",
      "input mb",
      "input gb",
      "input size mb",
      "input size gb",
      "input rows"),
  VCPUS("vcpu", "vcpus", "cpus", "cores"),
  MEMORY("memory_gib", "memory gb", "ram gib", "ram gb", "memory", "ram"),
  PRICE(
      "usd_per_hour",
      "price per hour",
      "eur per hour",
      "hourly price",
      "price hour",
      "price h",
      "usd hour",
      "usd h",
      "price"),
  PROVIDER("provider"),
  FAMILY("family"),
  TABLE("table");

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<String> titles;

  Column(String... titles) {
    this.titles = List.of(titles);
  }

  @Override
  public List<String> titles() {
    return titles;
  }

  String title() {
    return titles.get(0);
  }
}
