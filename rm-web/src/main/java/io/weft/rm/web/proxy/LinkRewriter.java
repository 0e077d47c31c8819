package io.weft.rm.web.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.weft.common.ids.ApplicationId;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps a UI's links and redirects within the proxy.
 *
 * @param prefix what comes before {@code /proxy/ID} in the viewer's address: a pass, or nothing
 */
record LinkRewriter(ApplicationId id, String prefix) {
  static final int PIECE_BYTES = 64 << 10;

  private static final Pattern HEAD = Pattern.compile("(?i)<head(\\s[^>]{0,1000})?>");
  private static final Pattern ORIGIN = Pattern.compile("^([a-zA-Z][\\w+.-]*:)?//[^/?#]*");

  /** A sandboxed page that touches storage or cookies gets an exception, which few UIs expect. */
  private static final String SANDBOX_SCRIPT = "<script src=\"/assets/sandbox.js\"></script>";

  /** Whichever host it names, it leads back to this application. */
  String location(String location) {
    String path = ORIGIN.matcher(location).replaceFirst("");
    if (path.equals(location) && !path.startsWith("/")) {
      return "./" + path;
    }
    return prefix + base() + path.replaceFirst("^/proxy(/redirect)?/" + id, "");
  }

  /** Read as Latin-1, which leaves every other byte of any ASCII-based encoding as it was. */
  void page(InputStream html, OutputStream out) throws IOException {
    if (prefix.isEmpty()) {
      html.transferTo(out);
      return;
    }
    String text = piece(html);
    Matcher head = HEAD.matcher(text);
    if (head.find()) {
      text = head.replaceFirst("$0" + SANDBOX_SCRIPT);
    }
    for (String next = piece(html); !next.isEmpty(); next = piece(html)) {
      // A link may straddle two pieces, so what could be its start is held back.
      int cut = text.length() - base().length();
      int straddler = text.indexOf(base(), cut - base().length());
      cut = straddler >= 0 ? straddler : cut;
      write(text.substring(0, cut), out);
      text = text.substring(cut) + next;
    }
    write(text, out);
  }

  private void write(String text, OutputStream out) throws IOException {
    out.write(text.replace(base(), prefix + base()).getBytes(ISO_8859_1));
  }

  private static String piece(InputStream html) throws IOException {
    return new String(html.readNBytes(PIECE_BYTES), ISO_8859_1);
  }

  private String base() {
    return "/proxy/" + id;
  }
}
