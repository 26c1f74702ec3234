package dev.edgewise.loadtests.report;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Locale;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes elements. All text and attribute values are escaped, so none can become markup. */
final class Markup {
  private interface Step {
    void run() throws XMLStreamException;
  }

  private final XMLStreamWriter xml;

  Markup(Writer out) throws IOException {
    try {
      xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
  }

  /** Takes the attributes' names and values in turn. */
  Markup open(String element, Object... attributes) {
    return write(() -> xml.writeStartElement(element)).with(attributes);
  }

  /** Writes an element that HTML allows no end tag. */
  Markup empty(String element, Object... attributes) {
    return write(() -> xml.writeEmptyElement(element)).with(attributes);
  }

  Markup close() {
    return write(xml::writeEndElement);
  }

  Markup leaf(String element, String text, Object... attributes) {
    return open(element, attributes).write(() -> xml.writeCharacters(text)).close();
  }

  void finish() {
    write(xml::writeEndDocument).write(xml::flush);
  }

  private Markup with(Object... attributes) {
    for (int at = 0; at < attributes.length; at += 2) {
      String name = attributes[at].toString();
      String value =
          attributes[at + 1] instanceof Double number
              ? String.format(Locale.ROOT, "%.1f", number)
              : attributes[at + 1].toString();
      write(() -> xml.writeAttribute(name, value));
    }
    return this;
  }

  private Markup write(Step step) {
    try {
      step.run();
      return this;
    } catch (XMLStreamException e) {
      throw new UncheckedIOException(new IOException(e));
    }
  }
}
