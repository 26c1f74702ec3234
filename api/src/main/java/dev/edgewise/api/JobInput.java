package dev.edgewise.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonGetter;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.api.internal.format.WebAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file that appears in a job's working directory, or several that another job makes. Make one
 * with {@link #url(String)}, {@link #uploaded} or {@link #outputOf}: later releases may add
 * components.
 *
 * @param name its path in that directory
 * @param url where it is read from, perhaps with its checksum as {@code #sha256=HEX}; null for an
 *     object that was uploaded to the job's home
 * @param sha256 what its content must hash to, in hexadecimal; it also names an uploaded object
 * @param job the id of a job at the same home, which must succeed first
 * @param output a file, directory or pattern among that job's outputs
 * @param mode its permissions in octal, such as {@code 600}; null for the usual 644, or 755 if it
 *     is executable. Another job's output keeps its own unless this is set.
 * @param each makes the job an array, and gives this file, or each of these files, to a task of its
 *     own
 */
public record JobInput(
    String name,
    @Nullable String url,
    @Nullable String sha256,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean executable,
    @Nullable String job,
    @Nullable String output,
    @Nullable String mode,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean each) {
  /** What JSON has in place of an output's checksum, since older clients need one to read a job. */
  private static final String NOT_YET_KNOWN = "0".repeat(64);

  private static final Pattern CHECKSUMMED = Pattern.compile("(?is)(.*)#sha256[=:](.*)");

  /** Checks every field; an {@link IllegalArgumentException} names the one at fault. */
  public JobInput {
    name =
        job == null
            ? FileNames.inJobDirectory("input", name)
            : FileNames.fileOrDirectory("input", name);
    if (mode != null) {
      mode = executable ? FileModes.runnable(FileModes.check(mode)) : FileModes.check(mode);
      executable = FileModes.isExecutable(mode);
      // A usual mode is left out, so that equal inputs are equal and older nodes can read them.
      mode = job == null && FileModes.isUsual(mode) ? null : mode;
    }
    if (job != null || output != null) {
      sha256 = NOT_YET_KNOWN.equals(sha256) ? null : sha256;
      if (job == null || output == null || url != null || sha256 != null) {
        throw new IllegalArgumentException(
            "the input '" + name + "' needs both job and output, and then takes no url or sha256");
      }
      output = FileNames.fileOrDirectory("output", output);
    } else if (url == null && sha256 == null) {
      throw new IllegalArgumentException(
          "the input '"
              + name
              + "' needs a url, or the sha256 of an uploaded object, or a job and its output");
    }
    if (url != null) {
      WebAddress.parse(url);
    }
    sha256 = sha256 == null ? null : Digests.check(sha256);
    Matcher checksummed = CHECKSUMMED.matcher(requireNonNullElse(url, ""));
    if (checksummed.matches()) {
      String inUrl = Digests.check(checksummed.group(2));
      if (sha256 != null && !sha256.equals(inUrl)) {
        throw new IllegalArgumentException("the input '" + name + "' has two different checksums");
      }
      url = checksummed.group(1);
      sha256 = inUrl;
    }
  }

  /** Describes an input that is no other job's output. */
  public JobInput(String name, @Nullable String url, @Nullable String sha256, boolean executable) {
    this(name, url, sha256, executable, null, null, null, false);
  }

  /** Returns an input that another job will make, and that keeps its name. */
  public static JobInput outputOf(String job, String output) {
    return outputOf(output, job, output);
  }

  /** Returns an input that another job will make. */
  public static JobInput outputOf(String name, String job, String output) {
    return new JobInput(name, null, null, false, job, output, null, false);
  }

  /** Returns an input that is named after the last part of its URL's path. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static JobInput url(String url) {
    return withDefaults(null, url, null, false, null, null, null, false);
  }

  /** Returns an input that is read from a URL. */
  public static JobInput url(String name, String url) {
    return new JobInput(name, url, null, false);
  }

  /** Returns an input that was uploaded to the job's home, or is an earlier job's output there. */
  public static JobInput uploaded(String name, String sha256) {
    return new JobInput(name, null, sha256, false);
  }

  /** With a checksum, a cached copy is used without asking the origin. */
  public JobInput withSha256(String checksum) {
    return new JobInput(name, url, checksum, executable, job, output, mode, each);
  }

  public JobInput asExecutable() {
    return new JobInput(name, url, sha256, true, job, output, mode, each);
  }

  /** Sets its nine permission bits, in octal, such as {@code 640}. Null stands for the usual. */
  public JobInput withMode(@Nullable String octal) {
    return new JobInput(name, url, sha256, false, job, output, octal, each);
  }

  /** With true, the job is an array that has one task for each file that this stands for. */
  public JobInput withEach(boolean value) {
    return new JobInput(name, url, sha256, executable, job, output, mode, value);
  }

  @JsonGetter("sha256")
  @Nullable String sha256InJson() {
    return job == null ? sha256 : NOT_YET_KNOWN;
  }

  @JsonCreator
  static JobInput withDefaults(
      @JsonProperty("name") @Nullable String name,
      @JsonProperty("url") @Nullable String url,
      @JsonProperty("sha256") @Nullable String sha256,
      @JsonProperty("executable") boolean executable,
      @JsonProperty("job") @Nullable String job,
      @JsonProperty("output") @Nullable String output,
      @JsonProperty("mode") @Nullable String mode,
      @JsonProperty("each") boolean each) {
    String path = url == null ? "" : WebAddress.decode(WebAddress.parse(url).path());
    String chosen =
        requireNonNullElse(
            name, requireNonNullElse(output, path.substring(path.lastIndexOf('/') + 1)));
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException("an input needs a name, unless its url ends in one");
    }
    return new JobInput(chosen, url, sha256, executable, job, output, mode, each);
  }
}
