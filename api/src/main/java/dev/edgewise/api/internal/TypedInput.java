package dev.edgewise.api.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.type.LogicalType;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.internal.format.Durations;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a record that a person wrote, strictly, and words each mistake for that person. */
public final class TypedInput {
  public static final TypedInput JSON = new TypedInput(new JsonMapper(), false);

  // Kept, since reflection on each request would cost more than parsing it.
  private static final ClassValue<Map<String, RecordComponent>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Map<String, RecordComponent> computeValue(Class<?> type) {
          Map<String, RecordComponent> fields = new LinkedHashMap<>();
          for (RecordComponent component : type.getRecordComponents()) {
            JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
            fields.put(renamed == null ? component.getName() : renamed.value(), component);
          }
          return fields;
        }
      };

  private final ObjectMapper mapper;
  private final boolean scalarsAsTyped;

  /**
   * Takes over a new mapper for a syntax that guesses types, as YAML does. Values stay as they were
   * typed until a field asks for a number, so the label {@code 07} does not become {@code 7}.
   */
  public static TypedInput forUntyped(ObjectMapper syntax) {
    return new TypedInput(syntax, true);
  }

  private TypedInput(ObjectMapper syntax, boolean scalarsAsTyped) {
    this.scalarsAsTyped = scalarsAsTyped;

    syntax
        .getFactory()
        .setStreamReadConstraints(
            StreamReadConstraints.builder().maxNestingDepth(Wire.MAX_DEPTH).build());
    mapper =
        Wire.configure(syntax, Durations::parse)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .setDefaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL));
    for (LogicalType type : List.of(LogicalType.Integer, LogicalType.Float, LogicalType.Boolean)) {
      mapper
          .coercionConfigFor(type)
          .setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail);
    }
  }

  /** Reads one record; an {@link IllegalArgumentException} says what is wrong with the text. */
  public <T extends Record> T read(byte[] text, Class<T> type) {
    JsonNode tree = parse(text);
    // A number in a command is text, and 1e3 must not become 1E+3.
    return convert(
        hasNumberAsText(tree, type) ? respell(tree, parse(text, true), type) : tree, type);
  }

  /** Reads the syntax alone. Empty text gives a missing node. */
  public JsonNode parse(byte[] text) {
    return parse(text, scalarsAsTyped);
  }

  private JsonNode parse(byte[] text, boolean asTyped) {
    try (JsonParser parser = mapper.createParser(text)) {
      JsonNode tree =
          parser.nextToken() == null ? mapper.missingNode() : readValue(parser, asTyped);
      if (parser.nextToken() != null) {
        throw new IllegalArgumentException(
            "more follows the first value" + at(parser.currentTokenLocation()));
      }
      return tree;
    } catch (StreamConstraintsException e) {
      throw new IllegalArgumentException("past a limit: " + firstClause(e, ", from `.*") + ")", e);
    } catch (StreamReadException e) {
      throw new IllegalArgumentException(
          "not valid "
              + mapper.getFactory().getFormatName()
              + at(e.getLocation())
              + ": "
              + firstClause(e, " ?\\(?(start marker|for \\w+ starting) at.*|: enable `.*"),
          e);
    } catch (IOException e) {
      throw new IllegalArgumentException("not readable as text: " + e.getMessage(), e);
    }
  }

  private JsonNode readValue(JsonParser parser, boolean asTyped) throws IOException {
    if (!asTyped) {
      return mapper.readTree(parser);
    }
    try (TokenBuffer copy = new TokenBuffer(parser)) {
      do {
        JsonToken token = parser.currentToken();
        if (token.isNumeric() || token.isBoolean()) {
          copy.writeString(parser.getText());
        } else if (token == JsonToken.VALUE_STRING && parser.getTextLength() == 0) {
          copy.writeNull();
        } else {
          copy.copyCurrentEvent(parser);
        }
      } while (!parser.getParsingContext().inRoot() && parser.nextToken() != null);
      return mapper.readTree(copy.asParser());
    }
  }

  /** Binds parsed text to a record; an {@link IllegalArgumentException} names the wrong field. */
  public <T extends Record> T convert(JsonNode tree, Class<T> type) {
    if (!tree.isObject()) {
      throw new IllegalArgumentException("expected an object with named fields");
    }
    screenFields(tree, type, "");
    try {
      return mapper.treeToValue(tree, type);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(describe(e), e);
    }
  }

  private static boolean hasNumberAsText(JsonNode value, Type type) {
    if (type == String.class) {
      return value.isNumber();
    }
    if (type == Object.class || !value.isContainerNode()) {
      return false;
    }
    if (value.isArray()) {
      return value.valueStream().anyMatch(item -> hasNumberAsText(item, typeWithin(type, "")));
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      if (hasNumberAsText(field.getValue(), typeWithin(type, field.getKey()))) {
        return true;
      }
    }
    return false;
  }

  /** Replaces each number that stands for text by its counterpart in {@code asTyped}. */
  private static JsonNode respell(JsonNode value, JsonNode asTyped, Type type) {
    if (value instanceof ArrayNode items) {
      for (int i = 0; i < items.size(); i++) {
        items.set(i, respell(items.get(i), asTyped.get(i), typeWithin(type, "")));
      }
    }
    for (Map.Entry<String, JsonNode> field : value.properties()) {
      String name = field.getKey();
      field.setValue(respell(field.getValue(), asTyped.get(name), typeWithin(type, name)));
    }
    return type == String.class && value.isNumber() ? asTyped : value;
  }

  /** Returns the type of a record's field or of a collection's values, else {@code Object}. */
  private static Type typeWithin(Type type, String name) {
    if (type instanceof ParameterizedType collection) {
      Type[] arguments = collection.getActualTypeArguments();
      return arguments[arguments.length - 1];
    }
    RecordComponent field =
        type instanceof Class<?> named && named.isRecord() ? FIELDS.get(named).get(name) : null;
    return field == null ? Object.class : field.getGenericType();
  }

  // Runs before binding, or a misspelt field would be reported as a missing one.
  private static void screenFields(JsonNode tree, Class<?> type, String prefix) {
    Map<String, RecordComponent> fields = FIELDS.get(type);
    for (Map.Entry<String, JsonNode> given : tree.properties()) {
      RecordComponent field = fields.get(given.getKey());
      if (field == null) {
        throw new IllegalArgumentException(
            "unknown field '%s%s'; the nearest valid one is '%s%s'"
                .formatted(
                    prefix,
                    given.getKey(),
                    prefix,
                    Spelling.nearest(given.getKey(), fields.keySet())));
      }
      JsonNode value = given.getValue();
      Class<?> fieldType = field.getType();
      // Data tools write 5 as 5.0. Jackson would accept that only by also truncating 5.5.
      if ((fieldType == int.class || fieldType == Integer.class)
          && value.canConvertToInt()
          && value.canConvertToExactIntegral()) {
        given.setValue(IntNode.valueOf(value.intValue()));
      }
      if (fieldType.isRecord() && fieldType != ByteSize.class) {
        screenFields(value, fieldType, prefix + given.getKey() + ".");
      } else if (field.getGenericType() instanceof ParameterizedType collection
          && typeWithin(collection, "") instanceof Class<?> element
          && element.isRecord()
          && element != ByteSize.class) {
        String name = prefix + given.getKey();
        if (value.isArray()) {
          for (int i = 0; i < value.size(); i++) {
            screenFields(value.get(i), element, name + "[" + i + "].");
          }
        } else if (fieldType == Map.class) {
          value.forEachEntry((key, item) -> screenFields(item, element, name + "." + key + "."));
        }
      }
    }
  }

  private static String describe(JsonProcessingException failure) {
    if (failure instanceof ValueInstantiationException
        && failure.getCause() instanceof IllegalArgumentException broken) {
      return String.valueOf(broken.getMessage());
    }
    String field = failure instanceof JsonMappingException mapping ? path(mapping) : "a field";
    if (failure instanceof InvalidNullException) {
      return field + " cannot be null";
    }
    if (failure.getCause() instanceof InputCoercionException) {
      return field + " is too large";
    }
    if (failure instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
      return field + " must be " + inWords(mismatch.getTargetType());
    }
    return field + ": " + failure.getOriginalMessage();
  }

  private static String path(JsonMappingException failure) {
    return failure.getPath().stream()
        .map(
            step ->
                step.getFieldName() == null
                    ? "[" + step.getIndex() + "]"
                    : "." + step.getFieldName())
        .collect(Collectors.joining())
        .replaceFirst("^\\.", "");
  }

  private static String inWords(Class<?> type) {
    if (Collection.class.isAssignableFrom(type)) {
      return "a list, like [\"a\", \"b\"]";
    }
    if (type.isEnum()) {
      return "one of " + Wire.tree(type.getEnumConstants());
    }
    return switch (type.getSimpleName()) {
      case "int", "Integer", "long", "Long" -> "a whole number";
      case "double", "Double" -> "a number";
      case "boolean", "Boolean" -> "true or false";
      case "String" -> "text";
      default -> "an object with named fields";
    };
  }

  private static String at(@Nullable JsonLocation place) {
    if (place == null || place.getColumnNr() < 1) {
      return "";
    }
    return (place.getLineNr() > 1 ? " at line " + place.getLineNr() + "," : " at")
        + " column "
        + place.getColumnNr();
  }

  private static String firstClause(JsonProcessingException failure, String internals) {
    return failure
        .getOriginalMessage()
        .lines()
        .filter(line -> !line.startsWith(" "))
        .collect(Collectors.joining(" "))
        .replaceFirst(internals, "");
  }
}
