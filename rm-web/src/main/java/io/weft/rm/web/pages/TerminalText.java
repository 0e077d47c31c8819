package io.weft.rm.web.pages;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Shows output as a terminal would: in colour, and with only the last state of a line that was
 * rewritten. Other escape sequences are dropped, so nothing can become a link or clear the page.
 */
public final class TerminalText {
  /**
   * Text in one style.
   *
   * @param isPlace whether the index that was asked for lies at its start
   */
  public record Span(String text, String classes, boolean isPlace) {}

  private record Cell(int codePoint, TerminalStyle style) {}

  private static final Cell BLANK = new Cell(' ', TerminalStyle.PLAIN);

  /**
   * The cursor moves over empty space only this far, so that little input cannot make much text.
   */
  private static final int COLUMNS = 160;

  private static final Pattern ESCAPE =
      Pattern.compile(
          "\\e(?:\\[(?<parameters>[0-?]{0,64})[ -/]{0,4}(?<command>[@-~])"
              + "|\\][^\\a\\e\\n]{0,2048}(?:\\a|\\e\\\\)"
              + "|[()][0-~]|[78=>])");

  private final List<List<Cell>> lines = new ArrayList<>(List.of(new ArrayList<>()));
  private TerminalStyle style = TerminalStyle.PLAIN;
  private int row;
  private int column;
  private int placeRow = -1;
  private int placeColumn;

  private TerminalText() {}

  /** {@code place} is an index in the output, or negative for none. */
  static List<Span> render(String output, int place) {
    TerminalText terminal = new TerminalText();
    Matcher escape = ESCAPE.matcher(output);
    int i = 0;
    while (i < output.length()) {
      if (place >= 0 && i >= place && terminal.placeRow < 0) {
        terminal.placeRow = terminal.row;
        terminal.placeColumn = terminal.column;
      }
      int codePoint = output.codePointAt(i);
      if (codePoint == 0x1b && escape.region(i, output.length()).lookingAt()) {
        if (escape.group("command") != null) {
          terminal.obey(escape.group("command").charAt(0), escape.group("parameters"));
        }
        i = escape.end();
      } else {
        terminal.print(codePoint);
        i += Character.charCount(codePoint);
      }
    }
    return terminal.spans();
  }

  private void print(int codePoint) {
    switch (codePoint) {
      case '\n' -> {
        column = 0;
        if (++row == lines.size()) {
          lines.add(new ArrayList<>());
        }
      }
      case '\r' -> column = 0;
      case '\b' -> column = Math.max(0, column - 1);
      case 0x07 -> {}
      default -> {
        List<Cell> line = lines.get(row);
        while (line.size() <= column) {
          line.add(BLANK);
        }
        line.set(column++, new Cell(codePoint, style));
      }
    }
  }

  private void obey(char command, String parameters) {
    List<Integer> numbers =
        Splitter.on(';')
            .splitToStream(parameters.replace("::", ";").replace(':', ';'))
            .map(text -> Objects.requireNonNullElse(Ints.tryParse(text), 0))
            .toList();
    int steps = Ints.constrainToRange(numbers.get(0), 1, COLUMNS);
    switch (command) {
      case 'm' -> style = style.after(numbers);
      case 'K' -> erase(numbers.get(0));
      case 'A' -> moveTo(row - steps, column);
      case 'B' -> moveTo(row + steps, column);
      case 'C' -> moveTo(row, column + steps);
      case 'D' -> moveTo(row, column - steps);
      case 'F' -> moveTo(row - steps, 0);
      case 'G' -> moveTo(row, steps - 1);
      default -> {}
    }
  }

  /** 0 is from the cursor on, 1 up to it, and 2 the whole line. */
  private void erase(int part) {
    List<Cell> line = lines.get(row);
    int cursor = Math.min(column, line.size());
    if (part == 1 && cursor < Math.min(line.size(), COLUMNS)) {
      Collections.fill(line.subList(0, cursor + 1), BLANK);
    } else {
      line.subList(part == 0 ? cursor : 0, line.size()).clear();
    }
    moveTo(row, column);
  }

  private void moveTo(int toRow, int toColumn) {
    row = Ints.constrainToRange(toRow, 0, lines.size() - 1);
    column = Ints.constrainToRange(toColumn, 0, Math.max(lines.get(row).size(), COLUMNS));
  }

  private List<Span> spans() {
    List<Span> spans = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    TerminalStyle current = TerminalStyle.PLAIN;
    boolean isAtPlace = false;
    for (int y = 0; y < lines.size(); y++) {
      List<Cell> line = lines.get(y);
      int place = y == placeRow ? Math.min(placeColumn, Math.max(0, line.size() - 1)) : -1;
      if (y < lines.size() - 1) {
        line.add(new Cell('\n', TerminalStyle.PLAIN));
      }
      for (int x = 0; x < line.size(); x++) {
        Cell cell = line.get(x);
        if (x == place || !cell.style().equals(current)) {
          spans.add(new Span(text.toString(), current.classes(), isAtPlace));
          text.setLength(0);
          current = cell.style();
          isAtPlace = x == place;
        }
        text.appendCodePoint(cell.codePoint());
      }
    }
    spans.add(new Span(text.toString(), current.classes(), isAtPlace));
    return spans.stream().filter(span -> !span.text().isEmpty()).toList();
  }

  /**
   * How a terminal would draw a character, as classes of log.css. Every colour becomes the nearest
   * of the basic eight, whose shades are chosen to be legible in both themes.
   */
  private record TerminalStyle(String classes) {
    static final TerminalStyle PLAIN = new TerminalStyle("");

    /** The bits of an index stand for red, green and blue. */
    private static final List<String> COLOURS =
        List.of("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white");

    /** The style that results from the parameters of one "select graphic rendition" sequence. */
    TerminalStyle after(List<Integer> parameters) {
      Set<String> style =
          new TreeSet<>(classes.isEmpty() ? List.of() : List.of(classes.split(" ")));
      for (Iterator<Integer> codes = parameters.iterator(); codes.hasNext(); ) {
        int code = codes.next();
        switch (code) {
          case 0 -> style.clear();
          case 1 -> style.add("bold");
          case 2 -> style.add("faint");
          case 3 -> style.add("italic");
          case 4 -> style.add("underline");
          case 7 -> style.add("inverse");
          case 22 -> style.removeAll(Set.of("bold", "faint"));
          case 23 -> style.remove("italic");
          case 24 -> style.remove("underline");
          case 27 -> style.remove("inverse");
          default -> {
            switch (code / 10) {
              case 3, 9 -> paint(style, "in-", code % 10, codes);
              case 4, 10 -> paint(style, "on-", code % 10, codes);
              default -> {}
            }
          }
        }
      }
      return new TerminalStyle(String.join(" ", style));
    }

    /** 8 announces an extended colour, and 9 is the default one. */
    private static void paint(Set<String> style, String layer, int digit, Iterator<Integer> codes) {
      style.removeIf(name -> name.startsWith(layer));
      if (digit < 9) {
        style.add(layer + COLOURS.get(digit == 8 ? extended(codes) : digit));
      }
    }

    private static int extended(Iterator<Integer> codes) {
      if (next(codes) == 2) {
        return nearest(next(codes), next(codes), next(codes));
      }
      // The basic colours twice, a cube with six steps a side, and then 24 greys.
      int index = next(codes);
      if (index < 16) {
        return index % 8;
      }
      int cube = index - 16;
      return index < 232 ? nearest(cube / 36, cube / 6 % 6, cube % 6) : index < 244 ? 0 : 7;
    }

    private static int nearest(int red, int green, int blue) {
      int half = Math.max(red, Math.max(green, blue)) / 2;
      return (red > half ? 1 : 0) + (green > half ? 2 : 0) + (blue > half ? 4 : 0);
    }

    private static int next(Iterator<Integer> codes) {
      return codes.hasNext() ? codes.next() : 0;
    }
  }
}
