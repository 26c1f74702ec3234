package dev.edgewise.node.model.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.introspect.VisibilityChecker;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.learning.forecast.Outlook;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has Jackson take the cases of a sealed type from its declaration, and write records as arrays.
 */
final class SchemaModule extends SimpleModule {
  private static final String MODEL = "dev.edgewise.node.model.";

  /** The libraries' values that fill board entries and decisions. */
  private static final Set<Class<?>> BORROWED =
      Set.of(Quote.class, QueueSummary.class, Outlook.class);

  private final boolean positional;

  SchemaModule(boolean positional) {
    super("schema");
    this.positional = positional;
  }

  static boolean isPositional(Class<?> type) {
    return type.isRecord() && (type.getName().startsWith(MODEL) || BORROWED.contains(type));
  }

  @Override
  public void setupModule(SetupContext context) {
    context.insertAnnotationIntrospector(new Rules());
  }

  private static Stream<NamedType> casesOf(Class<?> type) {
    return type.isSealed()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(SchemaModule::casesOf)
        : Stream.of(new NamedType(type, Codec.tagOf(type)));
  }

  private final class Rules extends NopAnnotationIntrospector {
    @Override
    public @Nullable List<NamedType> findSubtypes(Annotated type) {
      return type instanceof AnnotatedClass && type.getRawType().isSealed()
          ? casesOf(type.getRawType()).toList()
          : null;
    }

    @Override
    public JsonFormat.@Nullable Value findFormat(Annotated type) {
      return positional && type instanceof AnnotatedClass && isPositional(type.getRawType())
          ? JsonFormat.Value.forShape(JsonFormat.Shape.ARRAY)
          : null;
    }

    @Override
    public String @Nullable [] findSerializationPropertyOrder(AnnotatedClass type) {
      return type.getRawType().isRecord()
          ? Stream.of(type.getRawType().getRecordComponents())
              .map(RecordComponent::getName)
              .toArray(String[]::new)
          : null;
    }

    // A method such as isOver() would otherwise take the place of the next component to be added.
    @Override
    public VisibilityChecker<?> findAutoDetectVisibility(
        AnnotatedClass type, VisibilityChecker<?> usual) {
      return type.getRawType().isRecord()
          ? usual.withIsGetterVisibility(JsonAutoDetect.Visibility.NONE)
          : usual;
    }
  }
}
