package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.JobOrder;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.tables.input.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;

/** Jobs in JSON Lines. The whole file is checked first, so that a mistake submits nothing. */
final class JobFile {
  static final int MAX_JOBS = 200_000;

  private static final int MAX_BYTES = 128 << 20;

  /** A job, always with an id, and where it stands in the file, counted from 1. */
  record Line(int number, JobSpec job) {
    String id() {
      return requireNonNull(job.id());
    }
  }

  private final String name;
  private final List<Line> lines = new ArrayList<>();
  private final List<Line> inOrderOfNeed = new ArrayList<>();
  private final Map<String, Integer> lineOfId = new HashMap<>();

  private JobFile(String name) {
    this.name = name;
  }

  /** Returns the bytes of a file, or of standard input for {@code -}, up to just past the limit. */
  static byte[] contentOf(Path file) {
    try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
      return in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw new UsageException("cannot read " + file + ": " + BadInputException.describe(e), e);
    }
  }

  static String nameOf(Path file) {
    return file.toString().equals("-") ? "standard input" : file.toString();
  }

  static JobFile parse(String name, byte[] content) {
    JobFile file = new JobFile(name);
    if (content.length > MAX_BYTES) {
      throw new UsageException(name + " is larger than " + new ByteSize(MAX_BYTES) + "; split it");
    }
    Iterator<String> texts = file.decode(content).lines().iterator();
    for (int number = 1; texts.hasNext(); number++) {
      // Any line may start with a byte order mark, once files have been joined.
      String text = texts.next().replaceFirst("^\uFEFF", "");
      if (!text.isBlank()) {
        file.add(number, text);
      }
    }
    if (file.lines.isEmpty()) {
      throw new UsageException(name + " holds no jobs");
    }
    file.sortByNeed();
    return file;
  }

  List<Line> lines() {
    return lines;
  }

  /** Returns them in an order in which each comes after those that it waits for. */
  List<Line> inOrderOfNeed() {
    return inOrderOfNeed;
  }

  private void sortByNeed() {
    try {
      for (JobSpec job : JobOrder.byNeed(lines.stream().map(Line::job).toList())) {
        inOrderOfNeed.add(new Line(requireNonNull(lineOfId.get(job.id())), job));
      }
    } catch (JobOrder.Cycle cycle) {
      throw mistake(
          requireNonNull(lineOfId.get(cycle.closedBy())), String.valueOf(cycle.getMessage()));
    }
  }

  String place(int number) {
    return name + ", line " + number;
  }

  private String decode(byte[] content) {
    ByteBuffer bytes = ByteBuffer.wrap(content);
    try {
      return UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      long breaks = IntStream.range(0, bytes.position()).filter(i -> content[i] == '\n').count();
      throw mistake((int) breaks + 1, "not UTF-8 text; save the file uncompressed as UTF-8");
    }
  }

  private void add(int number, String text) {
    if (lines.size() == MAX_JOBS) {
      throw mistake(number, "a file holds at most " + MAX_JOBS + " jobs; split it");
    }
    JobSpec job = job(number, text);
    String id = job.id() == null ? UUID.randomUUID().toString() : job.id();
    Integer earlier = lineOfId.putIfAbsent(id, number);
    if (earlier != null) {
      throw mistake(number, "the id '" + id + "' is already used on line " + earlier);
    }
    Line line = new Line(number, job.withId(id));
    if (Wire.bytes(line.job()).length > Wire.MAX_REQUEST_BYTES) {
      throw mistake(number, "the job is larger than " + new ByteSize(Wire.MAX_REQUEST_BYTES));
    }
    lines.add(line);
  }

  private JobSpec job(int number, String text) {
    String bare = text.strip();
    if (!bare.startsWith("{") || bare.equals("{")) {
      throw mistake(
          number, "expected one whole job a line, like {\"command\": [\"echo\", \"hi\"]}");
    }
    try {
      return TypedInput.JSON.read(text.getBytes(UTF_8), JobSpec.class);
    } catch (IllegalArgumentException e) {
      throw mistake(number, String.valueOf(e.getMessage()));
    }
  }

  private UsageException mistake(int number, String cause) {
    return new UsageException(place(number) + ": " + cause + ". Nothing was submitted");
  }
}
