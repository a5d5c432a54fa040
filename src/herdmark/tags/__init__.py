"""From a grey picture to tag numbers: find, turn upright, read, weigh."""
