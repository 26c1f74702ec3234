package dev.edgewise.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.node.BinaryNode;
import dev.edgewise.api.internal.format.CallFields;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.api.internal.format.Indices;
import dev.edgewise.api.internal.format.Json;
import dev.edgewise.api.internal.format.JsonObjects;
import dev.edgewise.api.internal.format.SecretNames;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.api.internal.format.TaskId;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A job as its owner describes it. Make one with {@link #command(String...)}, {@link
 * #handler(String)} or {@link #function(String)}: later releases may add components.
 *
 * @param id unique per tenant and home, and what makes resending safe; the home invents one if null
 * @param command the program and its arguments, run without a shell; empty for a handler job
 * @param handler the name of a {@link JobHandler}; a call has {@code function:NAME} here, so that
 *     clients from before functions can read it
 * @param payload the input of the handler or the function
 * @param env variables added to a command's environment
 * @param weight how much each second of this job's response time counts
 * @param estimate the expected run time on a node of speed 1; learned if null
 * @param timeout the longest an attempt may run, not counting time queued or paused
 * @param retries how many more times the job may start after failing, timing out or being lost
 * @param requires labels that its node must have
 * @param memory what it holds while running or paused
 * @param kind groups jobs whose run times are alike; taken from the command or handler if null
 * @param inputs files that are in its working directory when it starts
 * @param outputs the files, directories and patterns there whose files its home keeps when it has
 *     ended
 * @param workers makes it a gang: this many copies of the command, which start together or not at
 *     all
 * @param gpus how many GPUs of one node it holds, or each of its workers does; without workers it
 *     is a gang of one
 * @param priority ranks a gang within its tenant's cells, from 0; -1 borrows idle devices instead
 * @param stay how far from its home it may run; anywhere if null
 * @param tune has the machine type of a recurring job chosen from its earlier runs
 * @param cpus how many slots of one node it holds, or each of its workers does; 1 if null
 * @param preemptible if false, it is never paused once it has started
 * @param image the OCI image in which the command runs
 * @param secrets variables of a command, each with the name of the tenant's secret that it holds
 * @param function makes it a call of the tenant's function of that name. Its one input, if it has
 *     one, is sent in place of a payload.
 * @param contentType makes a call's payload bytes of this media type, which JSON holds in base64
 * @param deadline how long after its submission a call may still start; it then ends as timed out
 * @param journal if false, a call is kept in memory only, and is promised nothing across a crash
 * @param after the ids of jobs at the same home that must succeed first. It is cancelled if one
 *     does not.
 * @param tags names and values by which it is listed, cancelled or waited for together with others
 * @param array makes it an array, with one task for each of these indices, such as {@code 0-99}. So
 *     does an input that is {@link JobInput#each} task's own.
 * @param parallel the most tasks of an array that may run at once
 * @param copies the least number of nodes, 1 or 2, that must hold it before it is acknowledged
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record JobSpec(
    @Nullable String id,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> command,
    @Nullable String handler,
    @Nullable JsonNode payload,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> env,
    @JsonDeserialize(using = WeightReader.class) int weight,
    @Nullable Duration estimate,
    @Nullable Duration timeout,
    int retries,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> requires,
    @Nullable ByteSize memory,
    @Nullable String kind,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<JobInput> inputs,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> outputs,
    @Nullable Integer workers,
    @Nullable Integer gpus,
    @Nullable Integer priority,
    @Nullable Stay stay,
    @Nullable Tune tune,
    @Nullable Integer cpus,
    @Nullable Boolean preemptible,
    @Nullable String image,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> secrets,
    @Nullable String function,
    @Nullable String contentType,
    @Nullable Duration deadline,
    @Nullable Boolean journal,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> after,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> tags,
    @Nullable String array,
    @Nullable Integer parallel,
    @Nullable Integer copies) {
  /*
   * To add a field: append a nullable component, with any check in the constructor, and give the
   * builder a setter. JSON, toBuilder and build go by the components. Each released constructor
   * must stay, and pass null for the fields that came after it.
   */

  /**
   * Runs a job in a cloud tier, on the cheapest type that should keep its run time within the
   * deadline.
   */
  public record Tune(String tier, Duration deadline) {
    public Tune {
      check(tier != null && deadline != null, "tune needs a tier and a deadline");
      checkName("tune.tier", tier);
      checkDuration("tune.deadline", deadline);
    }
  }

  /** Where a job must stay. */
  public enum Stay {
    /** On the nodes of its home's site. */
    @JsonProperty("site")
    SITE,
    /** Out of every cloud tier. */
    @JsonProperty("edge")
    EDGE
  }

  private static final int MAX_WORKERS = 1_024;
  private static final int MAX_GPUS = 64;
  private static final int MAX_CPUS = 1_024;
  private static final int MAX_PRIORITY = 1_000;
  private static final int MAX_WEIGHT = 10_000;
  private static final int MAX_RETRIES = 100;
  private static final int MAX_SECRETS = 64;
  private static final int MAX_COPIES = 2;
  private static final int MAX_AFTER = 10_000;
  private static final int MAX_ARRAY_TEXT = 65_536;
  private static final int MAX_NAME_LENGTH = 128;
  private static final Duration MIN_DURATION = Duration.ofNanos(1_000);
  private static final Duration MAX_DURATION = Duration.ofDays(30);
  private static final Pattern ID = Pattern.compile("\\w[\\w.:@+=-]{0,127}");

  private static final List<RecordComponent> FIELDS = List.of(JobSpec.class.getRecordComponents());
  private static final Map<String, Integer> POSITIONS =
      IntStream.range(0, FIELDS.size())
          .boxed()
          .collect(
              Collectors.toUnmodifiableMap(index -> FIELDS.get(index).getName(), index -> index));
  private static final Constructor<JobSpec> CANONICAL = canonicalConstructor();

  /** Checks every field; an {@link IllegalArgumentException} names the one at fault. */
  public JobSpec {
    // Lists and maps that JSON leaves out arrive as null.
    command = List.copyOf(requireNonNullElse(command, List.of()));
    env = copy(requireNonNullElse(env, Map.of()));
    requires = copy(requireNonNullElse(requires, Map.of()));
    secrets = copy(requireNonNullElse(secrets, Map.of()));
    tags = Tags.check(copy(requireNonNullElse(tags, Map.of())));
    payload = payload == null || payload.isNull() ? null : payload;
    check(
        id == null || ID.matcher(id).matches(),
        "id must be 1 to 128 letters, digits or . _ : @ + = -, and start with a letter or digit");
    if (function == null) {
      check(
          contentType == null && deadline == null && journal == null,
          "contentType, deadline and journal go with a function");
    } else {
      check(
          command.isEmpty() && (handler == null || handler.equals(CallFields.handlerOf(function))),
          "a job takes one of command, handler and function");
      check(
          env.isEmpty() && image == null && secrets.isEmpty(),
          "a call takes no env, image or secrets; deploy its function with them");
      check(
          workers == null && tune == null && (outputs == null || outputs.isEmpty()),
          "a call takes no workers, tune or outputs");
      check(!Boolean.TRUE.equals(preemptible), "a call is never paused");
      check(
          inputsOfOneTask(requireNonNullElse(inputs, List.of())) <= (payload == null ? 1 : 0),
          "a call takes a payload, or one input to send in its place");
      checkDuration("deadline", deadline);
      handler = CallFields.handlerOf(CallFields.checkName(function));
      payload = contentType == null ? payload : CallFields.bytesOf(payload, contentType);
    }
    checkRange("copies", requireNonNullElse(copies, 1), 1, MAX_COPIES);
    check(
        copies == null || copies == 1 || !Boolean.FALSE.equals(journal),
        "a call that waives the journal is not copied");
    check(!command.isEmpty() || handler != null, "a job needs a command or a handler");
    check(command.isEmpty() || handler == null, "a job takes a command or a handler, not both");
    check(command.isEmpty() || !command.get(0).isEmpty(), "command must start with a program");
    check(payload == null || handler != null, "payload goes with a handler, not a command");
    check(env.isEmpty() || handler == null, "env goes with a command, not a handler");
    checkCommand(command, env, secrets);
    check(
        (image == null && secrets.isEmpty()) || handler == null,
        "image and secrets go with a command, not a handler");
    if (image != null) {
      var unused = ImageName.parse(image);
    }
    checkSecrets(secrets, env);
    checkRange("weight", weight, 1, MAX_WEIGHT);
    checkRange("retries", retries, 0, MAX_RETRIES);
    workers = workers == null && gpus != null && function == null ? Integer.valueOf(1) : workers;
    check(workers == null || handler == null, "workers and gpus go with a command, not a handler");
    check(
        priority == null || workers != null,
        "priority goes with workers; other jobs have a weight");
    check(
        tune == null || (workers == null && stay == null),
        "a tuned job runs in a cloud tier, so it takes no workers and no stay");
    checkRange("workers", requireNonNullElse(workers, 1), 1, MAX_WORKERS);
    checkRange("gpus", requireNonNullElse(gpus, 1), 1, MAX_GPUS);
    checkRange("cpus", requireNonNullElse(cpus, 1), 1, MAX_CPUS);
    checkRange("priority", requireNonNullElse(priority, 0), -1, MAX_PRIORITY);
    checkDuration("estimate", estimate);
    checkDuration("timeout", timeout);
    checkName("handler", handler);
    checkName("kind", kind);
    inputs = inputs == null || inputs.isEmpty() ? List.of() : checkedInputs(inputs);
    outputs = outputs == null || outputs.isEmpty() ? List.of() : checkedOutputs(outputs);
    after = List.copyOf(requireNonNullElse(after, List.of()));
    check(after.size() <= MAX_AFTER, "after takes at most " + MAX_AFTER + " ids");
    boolean overFiles = !inputs.isEmpty() && inputs.stream().anyMatch(JobInput::each);
    for (String needed : prerequisites(after, inputs)) {
      check(ID.matcher(needed).matches(), "after, and an input's job, must be the ids of jobs");
      check(!needed.equals(id), "the job '" + id + "' cannot wait for itself");
      check(
          (array == null && !overFiles)
              || TaskId.parse(needed).filter(task -> task.array().equals(id)).isEmpty(),
          "the array '" + id + "' cannot wait for its own task");
      check(!Boolean.FALSE.equals(journal), "a call that waives the journal cannot wait for a job");
    }

    if (array != null) {
      check(!overFiles, "an array is over indices or over files, not both");
      check(
          array.length() <= MAX_ARRAY_TEXT,
          "array is longer than " + MAX_ARRAY_TEXT + " characters");
      check(Indices.parse(array).size() > 0, "array needs at least one index");
    }
    if (array != null || overFiles) {
      check(!Boolean.FALSE.equals(journal), "an array cannot waive the journal");
      check(
          !secrets.containsKey(TaskId.INDEX_VARIABLE) && !secrets.containsKey(TaskId.FILE_VARIABLE),
          "an array sets " + TaskId.INDEX_VARIABLE + " and " + TaskId.FILE_VARIABLE + " itself");
      check(
          id == null || id.length() <= TaskId.MAX_ARRAY_LENGTH,
          "an array's id has at most " + TaskId.MAX_ARRAY_LENGTH + " characters");
      checkRange("parallel", requireNonNullElse(parallel, 1), 1, Integer.MAX_VALUE);
    } else {
      check(parallel == null, "parallel goes with an array");
    }
  }

  /** Describes a job that is no call and no array, waits for no other job and has no tags. */
  public JobSpec(
      @Nullable String id,
      List<String> command,
      @Nullable String handler,
      @Nullable JsonNode payload,
      Map<String, String> env,
      int weight,
      @Nullable Duration estimate,
      @Nullable Duration timeout,
      int retries,
      Map<String, String> requires,
      @Nullable ByteSize memory,
      @Nullable String kind,
      List<JobInput> inputs,
      List<String> outputs,
      @Nullable Integer workers,
      @Nullable Integer gpus,
      @Nullable Integer priority,
      @Nullable Stay stay,
      @Nullable Tune tune,
      @Nullable Integer cpus,
      @Nullable Boolean preemptible,
      @Nullable String image,
      Map<String, String> secrets) {
    this(
        id,
        command,
        handler,
        payload,
        env,
        weight,
        estimate,
        timeout,
        retries,
        requires,
        memory,
        kind,
        inputs,
        outputs,
        workers,
        gpus,
        priority,
        stay,
        tune,
        cpus,
        preemptible,
        image,
        secrets,
        null,
        null,
        null,
        null,
        List.of(),
        Map.of(),
        null,
        null,
        null);
  }

  /** Describes a job with no image and no secrets. */
  public JobSpec(
      @Nullable String id,
      List<String> command,
      @Nullable String handler,
      @Nullable JsonNode payload,
      Map<String, String> env,
      int weight,
      @Nullable Duration estimate,
      @Nullable Duration timeout,
      int retries,
      Map<String, String> requires,
      @Nullable ByteSize memory,
      @Nullable String kind,
      List<JobInput> inputs,
      List<String> outputs,
      @Nullable Integer workers,
      @Nullable Integer gpus,
      @Nullable Integer priority,
      @Nullable Stay stay,
      @Nullable Tune tune,
      @Nullable Integer cpus,
      @Nullable Boolean preemptible) {
    this(
        id,
        command,
        handler,
        payload,
        env,
        weight,
        estimate,
        timeout,
        retries,
        requires,
        memory,
        kind,
        inputs,
        outputs,
        workers,
        gpus,
        priority,
        stay,
        tune,
        cpus,
        preemptible,
        null,
        Map.of());
  }

  /** Describes a job that takes one slot and may be paused. */
  public JobSpec(
      @Nullable String id,
      List<String> command,
      @Nullable String handler,
      @Nullable JsonNode payload,
      Map<String, String> env,
      int weight,
      @Nullable Duration estimate,
      @Nullable Duration timeout,
      int retries,
      Map<String, String> requires,
      @Nullable ByteSize memory,
      @Nullable String kind,
      List<JobInput> inputs,
      List<String> outputs,
      @Nullable Integer workers,
      @Nullable Integer gpus,
      @Nullable Integer priority,
      @Nullable Stay stay,
      @Nullable Tune tune) {
    this(
        id, command, handler, payload, env, weight, estimate, timeout, retries, requires, memory,
        kind, inputs, outputs, workers, gpus, priority, stay, tune, null, null);
  }

  /** Starts describing a job that runs a program. */
  public static Builder command(String... programAndArguments) {
    return command(List.of(programAndArguments));
  }

  /** Starts describing a job that runs a program. */
  public static Builder command(List<String> programAndArguments) {
    return new Builder().set("command", requireNonNull(programAndArguments));
  }

  /** Starts describing a job that calls the named {@link JobHandler}. */
  public static Builder handler(String name) {
    return new Builder().set("handler", name);
  }

  /** Starts describing a call of the named function. */
  public static Builder function(String name) {
    return new Builder().set("function", name);
  }

  /** Returns a builder that starts from this job. */
  public Builder toBuilder() {
    Builder copy = new Builder();
    try {
      for (int index = 0; index < FIELDS.size(); index++) {
        copy.values[index] = FIELDS.get(index).getAccessor().invoke(this);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    copy.env.putAll(env);
    copy.secrets.putAll(secrets);
    copy.requires.putAll(requires);
    copy.inputs.addAll(inputs);
    copy.outputs.addAll(outputs);
    copy.after.addAll(after);
    copy.tags.putAll(tags);
    return copy;
  }

  /**
   * Reads a job as it is sent over HTTP or the event bus.
   *
   * @throws IllegalArgumentException if a field is unknown or invalid
   */
  public static JobSpec fromJson(JsonObject json) {
    return JsonObjects.readTyped(json, JobSpec.class);
  }

  /** Returns the job as it is sent over HTTP or the event bus. */
  public JsonObject toJson() {
    return JsonObjects.of(this);
  }

  /** Returns the same job under another id. */
  public JobSpec withId(String newId) {
    return toBuilder().id(newId).build();
  }

  /**
   * Returns the ids of the jobs that must succeed first: those of {@link #after}, and of its
   * inputs.
   */
  public List<String> prerequisites() {
    return prerequisites(after, inputs);
  }

  private static List<String> prerequisites(List<String> after, List<JobInput> inputs) {
    return after.isEmpty() && inputs.isEmpty()
        ? List.of()
        : Stream.concat(
                after.stream(), inputs.stream().flatMap(input -> Stream.ofNullable(input.job())))
            .distinct()
            .toList();
  }

  /** Returns whether it stands for many tasks, which its home runs as jobs of their own. */
  public boolean hasTasks() {
    return array != null || (!inputs.isEmpty() && inputs.stream().anyMatch(JobInput::each));
  }

  private static long inputsOfOneTask(List<JobInput> inputs) {
    long shared = inputs.stream().filter(input -> !input.each()).count();
    return shared + (shared < inputs.size() ? 1 : 0);
  }

  /** Returns how many workers it has, which is 1 unless it is a gang. */
  public int worldSize() {
    return requireNonNullElse(workers, 1);
  }

  /** Returns how many devices each worker of a gang takes: its GPUs, or else its slots. */
  public int devicesEach() {
    return requireNonNullElse(gpus, slotsEach());
  }

  /** Returns how many slots it asks for, or each of its workers does. */
  public int slotsEach() {
    return requireNonNullElse(cpus, 1);
  }

  /** Returns whether a node may pause it to run something else. */
  public boolean mayBePaused() {
    return function == null && requireNonNullElse(preemptible, true);
  }

  private static Constructor<JobSpec> canonicalConstructor() {
    try {
      return JobSpec.class.getConstructor(
          FIELDS.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void checkCommand(
      List<String> command, Map<String, String> env, Map<String, String> secrets) {
    Consumer<String> checkText =
        text -> check(text.indexOf(0) < 0, "command and env cannot hold a NUL character");
    command.forEach(checkText);
    env.values().forEach(checkText);
    Consumer<String> checkVariable =
        name ->
            check(
                !name.isEmpty() && name.indexOf('=') < 0 && name.indexOf(0) < 0,
                "names in env and secrets cannot be empty or hold '='");
    env.keySet().forEach(checkVariable);
    secrets.keySet().forEach(checkVariable);
  }

  private static void checkSecrets(Map<String, String> secrets, Map<String, String> env) {
    check(secrets.size() <= MAX_SECRETS, "a job takes at most " + MAX_SECRETS + " secrets");
    for (Map.Entry<String, String> secret : secrets.entrySet()) {
      SecretNames.check(secret.getValue());
      check(!env.containsKey(secret.getKey()), secret.getKey() + " is in both env and secrets");
    }
  }

  private static List<JobInput> checkedInputs(List<JobInput> given) {
    List<JobInput> inputs = List.copyOf(given);
    // Each of these is looked into whenever the job is quoted or released.
    check(
        inputs.size() <= FileNames.MAX_DECLARED
            || inputs.stream().filter(input -> input.url() != null || input.job() != null).count()
                <= FileNames.MAX_DECLARED,
        "a job has at most " + FileNames.MAX_DECLARED + " inputs that are URLs or jobs' outputs");
    FileNames.checkTogether("inputs", inputs.stream().map(JobInput::name).toList());
    return inputs;
  }

  private static List<String> checkedOutputs(List<String> given) {
    List<String> outputs =
        List.copyOf(given.stream().map(name -> FileNames.fileOrDirectory("output", name)).toList());
    check(
        outputs.size() <= FileNames.MAX_DECLARED,
        "a job has at most " + FileNames.MAX_DECLARED + " outputs; name a directory or a pattern");
    FileNames.checkTogether("outputs", outputs);
    return outputs;
  }

  // Not always Map.copyOf, which takes quadratic time over many short or colliding names.
  private static Map<String, String> copy(Map<String, String> pairs) {
    // A home may hold hundreds of thousands of jobs, most with one tag or none.
    if (pairs.size() <= 1) {
      return pairs.isEmpty() ? Map.of() : Map.copyOf(pairs);
    }
    Map<String, String> copy = new LinkedHashMap<>();
    pairs.forEach((name, value) -> copy.put(requireNonNull(name), requireNonNull(value)));
    return Collections.unmodifiableMap(copy);
  }

  private static void check(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException(complaint);
    }
  }

  private static void checkRange(String field, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, not %d".formatted(field, least, most, value));
    }
  }

  private static void checkDuration(String field, @Nullable Duration value) {
    if (value != null && (value.compareTo(MAX_DURATION) > 0 || value.compareTo(MIN_DURATION) < 0)) {
      throw new IllegalArgumentException(field + " must be above zero and at most 30d");
    }
  }

  private static void checkName(String field, @Nullable String value) {
    if (value != null && (value.isBlank() || value.length() > MAX_NAME_LENGTH)) {
      throw new IllegalArgumentException(
          field + " must be 1 to " + MAX_NAME_LENGTH + " characters");
    }
  }

  /** Reads a weight that JSON leaves out as 1, where Jackson would take 0. */
  static final class WeightReader extends JsonDeserializer<Integer> {
    @Override
    public Integer deserialize(JsonParser in, DeserializationContext context) throws IOException {
      Integer weight = context.readValue(in, Integer.class);
      return requireNonNullElse(weight, 1);
    }

    @Override
    public Integer getNullValue(DeserializationContext context) {
      return 1;
    }
  }

  /** Sets the optional parts of a job; {@link JobSpec} says what each means. */
  public static final class Builder {
    private final @Nullable Object[] values = new Object[FIELDS.size()];
    private final Map<String, String> env = new HashMap<>();
    private final Map<String, String> secrets = new HashMap<>();
    private final Map<String, String> requires = new HashMap<>();
    private final List<JobInput> inputs = new ArrayList<>();
    private final List<String> outputs = new ArrayList<>();

    private final List<String> after = new ArrayList<>();

    private final Map<String, String> tags = new HashMap<>();

    private Builder() {
      set("weight", 1).set("retries", 0);
    }

    public Builder id(@Nullable String value) {
      return set("id", value);
    }

    /** Takes anything that Jackson can turn into JSON, and Vert.x's JSON, optionals and times. */
    public Builder payload(@Nullable Object value) {
      return set(
          "payload",
          value instanceof byte[] bytes
              ? BinaryNode.valueOf(bytes.clone())
              : Json.mapper().valueToTree(value));
    }

    public Builder env(String name, String value) {
      env.put(name, value);
      return this;
    }

    public Builder weight(int value) {
      return set("weight", value);
    }

    public Builder estimate(@Nullable Duration value) {
      return set("estimate", value);
    }

    public Builder timeout(@Nullable Duration value) {
      return set("timeout", value);
    }

    public Builder retries(int value) {
      return set("retries", value);
    }

    /** Every node has the labels {@code node} and {@code site} besides its configured ones. */
    public Builder require(String label, String value) {
      requires.put(label, value);
      return this;
    }

    /** Replaces the required labels. */
    public Builder requires(Map<String, String> labels) {
      requires.clear();
      requires.putAll(labels);
      return this;
    }

    public Builder memory(@Nullable ByteSize value) {
      return set("memory", value);
    }

    public Builder kind(@Nullable String value) {
      return set("kind", value);
    }

    public Builder input(JobInput value) {
      inputs.add(value);
      return this;
    }

    /** Replaces the inputs. */
    public Builder inputs(List<JobInput> values) {
      inputs.clear();
      inputs.addAll(values);
      return this;
    }

    public Builder output(String name) {
      outputs.add(name);
      return this;
    }

    /** Replaces the outputs. */
    public Builder outputs(List<String> names) {
      outputs.clear();
      outputs.addAll(names);
      return this;
    }

    public Builder workers(@Nullable Integer value) {
      return set("workers", value);
    }

    public Builder gpus(@Nullable Integer value) {
      return set("gpus", value);
    }

    public Builder priority(@Nullable Integer value) {
      return set("priority", value);
    }

    public Builder stay(@Nullable Stay value) {
      return set("stay", value);
    }

    public Builder tune(@Nullable Tune value) {
      return set("tune", value);
    }

    public Builder cpus(@Nullable Integer value) {
      return set("cpus", value);
    }

    public Builder preemptible(@Nullable Boolean value) {
      return set("preemptible", value);
    }

    public Builder image(@Nullable String reference) {
      return set("image", reference);
    }

    /** Gives the command the value of a secret, in a variable. */
    public Builder secret(String variable, String name) {
      secrets.put(variable, name);
      return this;
    }

    /** Has a call's payload sent as bytes. Give those to {@link #payload} as a {@code byte[]}. */
    public Builder contentType(@Nullable String mediaType) {
      return set("contentType", mediaType);
    }

    public Builder deadline(@Nullable Duration value) {
      return set("deadline", value);
    }

    public Builder journal(@Nullable Boolean value) {
      return set("journal", value);
    }

    /** Has it wait until the job of that id, at the same home, has succeeded. */
    public Builder after(String id) {
      after.add(id);
      return this;
    }

    /** Replaces the ids that it waits for. */
    public Builder after(List<String> ids) {
      after.clear();
      after.addAll(ids);
      return this;
    }

    public Builder tag(String key, String value) {
      tags.put(key, value);
      return this;
    }

    /** Replaces the tags. */
    public Builder tags(Map<String, String> values) {
      tags.clear();
      tags.putAll(values);
      return this;
    }

    public Builder array(@Nullable String indices) {
      return set("array", indices);
    }

    public Builder parallel(@Nullable Integer tasks) {
      return set("parallel", tasks);
    }

    public Builder copies(@Nullable Integer least) {
      return set("copies", least);
    }

    public JobSpec build() {
      set("secrets", secrets).set("after", after).set("tags", tags);
      set("env", env).set("requires", requires).set("inputs", inputs).set("outputs", outputs);

      try {
        return CANONICAL.newInstance(values);
      } catch (ReflectiveOperationException e) {
        throw e.getCause() instanceof RuntimeException refusal
            ? refusal
            : new IllegalStateException(e);
      }
    }

    private Builder set(String field, @Nullable Object value) {
      values[requireNonNull(POSITIONS.get(field))] = value;
      return this;
    }
  }
}
