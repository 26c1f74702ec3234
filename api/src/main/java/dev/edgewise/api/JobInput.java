package dev.edgewise.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.edgewise.api.internal.format.Digests;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.api.internal.format.WebAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file that appears in a job's working directory. Make one with {@link #url(String)} or {@link
 * #uploaded}: later releases may add components.
 *
 * @param name its path in that directory
 * @param url where it is read from, perhaps with its checksum as {@code #sha256=HEX}; null for an
 *     object that was uploaded to the job's home
 * @param sha256 what its content must hash to, in hexadecimal; it also names an uploaded object
 */
public record JobInput(
    String name,
    @Nullable String url,
    @Nullable String sha256,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean executable) {

  private static final Pattern CHECKSUMMED = Pattern.compile("(?is)(.*)#sha256[=:](.*)");

  /** Checks every field; an {@link IllegalArgumentException} names the one at fault. */
  public JobInput {
    name = FileNames.inJobDirectory("input", name);
    if (url == null && sha256 == null) {
      throw new IllegalArgumentException(
          "the input '" + name + "' needs a url, or the sha256 of an uploaded object");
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

  /** Returns an input that is named after the last part of its URL's path. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static JobInput url(String url) {
    return withDefaults(null, url, null, false);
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
    return new JobInput(name, url, checksum, executable);
  }

  public JobInput asExecutable() {
    return new JobInput(name, url, sha256, true);
  }

  @JsonCreator
  static JobInput withDefaults(
      @JsonProperty("name") @Nullable String name,
      @JsonProperty("url") @Nullable String url,
      @JsonProperty("sha256") @Nullable String sha256,
      @JsonProperty("executable") boolean executable) {
    String path = url == null ? "" : WebAddress.decode(WebAddress.parse(url).path());
    String chosen = requireNonNullElse(name, path.substring(path.lastIndexOf('/') + 1));
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException("an input needs a name, unless its url ends in one");
    }
    return new JobInput(chosen, url, sha256, executable);
  }
}
