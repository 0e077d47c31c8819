package io.weft.rm.web.pages;

import com.google.common.hash.Hashing;
import com.google.common.io.Files;
import com.google.common.io.Resources;
import io.javalin.http.Header;
import io.javalin.http.NotFoundResponse;
import io.weft.rm.web.http.Route;
import io.weft.rm.web.http.RouteAccess;
import io.weft.rm.web.http.RouteGroup;
import io.weft.rm.web.http.WebRequest;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The pages' script, styles and icon. Nothing comes from anywhere else. */
public final class Assets implements RouteGroup {
  private static final Pattern NAME = Pattern.compile("[a-z]+\\.(svg|css|js)");
  private static final Map<String, String> TYPES =
      Map.of("svg", "image/svg+xml", "css", "text/css", "js", "text/javascript");

  @Override
  public List<Route> routes() {
    return List.of(Route.get("/assets/{name}", RouteAccess.ANYONE, Assets::send).alsoOnStandby());
  }

  /** Javalin answers 304 where the browser has the same tag. */
  private static void send(WebRequest call) throws IOException {
    String name = call.http().pathParam("name");
    URL asset = NAME.matcher(name).matches() ? Assets.class.getResource(name) : null;
    if (asset == null) {
      throw new NotFoundResponse("There is no such asset.");
    }
    byte[] content = Resources.toByteArray(asset);
    call.http()
        .header(Header.CACHE_CONTROL, "no-cache")
        .header(
            Header.ETAG, '"' + Hashing.farmHashFingerprint64().hashBytes(content).toString() + '"')
        .contentType(TYPES.get(Files.getFileExtension(name)) + "; charset=utf-8")
        .result(content);
  }
}
