import "./account.js";
import "./arrange.js";
import "./ball.js";
import "./catalog.js";
import "./crop.js";
import "./gestures.js";
import "./lamps.js";
import "./path.js";
import "./pickers.js";
import "./play.js";
import "./share.js";

import { readAddress } from "./view.js";

addEventListener("popstate", readAddress);
readAddress();
