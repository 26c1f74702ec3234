package dev.edgewise.loadtests.trace;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.edgewise.tables.input.BadInputException;
import dev.edgewise.tables.input.DataFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Walks a JSON object whose arrays may be too long to hold as a tree. Errors name the line. */
public final class JsonFile {
  private static final int MAX_DEPTH = 20;
  private static final int MAX_TEXT_CHARS = 10_000;
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxStringLength(MAX_TEXT_CHARS)
                          .build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  /** Must consume the field's value, through one of {@link JsonFile}'s methods. */
  public interface FieldHandler {
    void field(String name, JsonFile value) throws IOException;
  }

  private final JsonParser parser;
  private long line = 1;

  private JsonFile(JsonParser parser) {
    this.parser = parser;
  }

  /** An {@link IllegalArgumentException} from the handler is reported at the value it last read. */
  public static void read(Path file, FieldHandler handler) {
    try (InputStream bytes = DataFiles.open(file);
        JsonParser parser = MAPPER.createParser(bytes)) {
      JsonFile json = new JsonFile(parser);
      try {
        json.readObject(handler);
      } catch (IllegalArgumentException invalid) {
        throw BadInputException.at(file, json.line, String.valueOf(invalid.getMessage()));
      } catch (IOException failure) {
        JsonLocation place = parser.currentLocation();
        throw BadInputException.at(file, place.getLineNr(), describe(failure));
      }
    } catch (IOException failure) {
      throw BadInputException.at(file, 1, BadInputException.describe(failure));
    }
  }

  /** Hands over one field and passes over the others. Returns whether the file has it. */
  public static boolean readField(Path file, String wanted, FieldHandler handler) {
    Set<String> seen = new HashSet<>();
    read(
        file,
        (name, value) -> {
          seen.add(name);
          if (name.equals(wanted)) {
            handler.field(name, value);
          } else {
            value.skip();
          }
        });
    return seen.contains(wanted);
  }

  /** The text as a JSON string. */
  public static String quoted(String text) {
    return MAPPER.getNodeFactory().textNode(text).toString();
  }

  public static String text(JsonNode value, String name) {
    if (!(value.isTextual() || value.isIntegralNumber()) || value.asText().isEmpty()) {
      throw new IllegalArgumentException(name + " must be text that is not empty");
    }
    return value.asText();
  }

  public static long wholeNumber(JsonNode value, String name) {
    if (value.isMissingNode()) {
      throw new IllegalArgumentException(name + " is missing");
    }
    if (!value.isNumber()
        || !value.canConvertToLong()
        || !value.canConvertToExactIntegral()
        || value.longValue() < 0) {
      throw new IllegalArgumentException(
          "%s must be a whole number that is not negative, not %s"
              .formatted(name, BadInputException.quote(value.toString())));
    }
    return value.longValue();
  }

  /** A misspelt optional field would otherwise change the result without a word. */
  public static void requireObject(JsonNode value, String what, List<String> fields) {
    if (!value.isObject()) {
      throw new IllegalArgumentException(
          what + " must be an object with the fields " + String.join(", ", fields));
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      if (!fields.contains(field.getKey())) {
        throw new IllegalArgumentException(
            "%s has the unknown field %s; its fields are %s"
                .formatted(
                    what, BadInputException.quote(field.getKey()), String.join(", ", fields)));
      }
    }
  }

  public JsonNode tree() throws IOException {
    line = parser.currentTokenLocation().getLineNr();
    return MAPPER.readTree(parser);
  }

  public void skip() throws IOException {
    parser.skipChildren();
  }

  public void forEachElement(Consumer<JsonNode> handler) throws IOException {
    if (!parser.isExpectedStartArrayToken()) {
      throw new IllegalArgumentException(parser.currentName() + " must be an array");
    }
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      handler.accept(tree());
    }
  }

  private void readObject(FieldHandler handler) throws IOException {
    if (parser.nextToken() != JsonToken.START_OBJECT) {
      throw new IllegalArgumentException("expected a JSON object");
    }
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      parser.nextToken();
      line = parser.currentTokenLocation().getLineNr();
      handler.field(name, this);
    }
    if (parser.nextToken() != null) {
      line = parser.currentTokenLocation().getLineNr();
      throw new IllegalArgumentException("there is more after the end of the JSON object");
    }
  }

  private static String describe(IOException failure) {
    if (failure instanceof JsonEOFException) {
      return "the JSON ends early, so the file is cut short";
    }
    if (failure instanceof StreamConstraintsException) {
      return "a value is nested over %d deep, or is too long".formatted(MAX_DEPTH);
    }
    if (failure instanceof JsonProcessingException malformed) {
      // Jackson goes on to name its own settings and source, which a user cannot act on.
      return "not valid JSON: "
          + malformed
              .getOriginalMessage()
              .replaceFirst("(?s)(: maybe a| \\((start marker|for \\w+ starting)|: enable ).*", "");
    }
    return BadInputException.describe(failure);
  }
}
