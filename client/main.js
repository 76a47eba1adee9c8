import "./ball.js";
import "./catalog.js";
import "./gestures.js";
import "./play.js";
import "./share.js";
import "./upload.js";

import { readAddress } from "./view.js";

addEventListener("popstate", readAddress);
readAddress();
