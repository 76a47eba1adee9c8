import "./arrange.js";
import "./ball.js";
import "./catalog.js";
import "./choosers.js";
import "./crop.js";
import "./defaults.js";
import "./gestures.js";
import "./lamps.js";
import "./path.js";
import "./play.js";
import "./share.js";
import "./uploads.js";

import { readAddress } from "./view.js";

addEventListener("popstate", readAddress);
readAddress();
