/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "facts.h"

#define ADD(facts, ...) g_ptr_array_add (facts, g_strdup_printf (__VA_ARGS__))

/* The stock classes that a release has derived from. */
static gboolean
is_stock (GType type)
{
  static const gchar *const names[] = { "GObject", "GInitiallyUnowned",
    "GstObject", "GstElement", "GstAggregator", "GstBaseSink", "GstBaseSrc",
    "GstBaseTransform", "GstGLBaseFilter", "GstPushSrc", "GstVideoSink", NULL };

  return g_strv_contains (names, g_type_name (type));
}

static void
add_pad (GPtrArray *facts, const gchar *element, GstPadTemplate *template)
{
  const gchar *name = GST_PAD_TEMPLATE_NAME_TEMPLATE (template);
  g_autoptr (GstCaps) caps = gst_pad_template_get_caps (template);
  g_autofree gchar *direction = g_enum_to_string (
      GST_TYPE_PAD_DIRECTION, GST_PAD_TEMPLATE_DIRECTION (template));
  g_autofree gchar *presence = g_enum_to_string (
      GST_TYPE_PAD_PRESENCE, GST_PAD_TEMPLATE_PRESENCE (template));

  ADD (facts, "%s pad %s is %s %s", element, name, direction, presence);
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (caps, i);
    g_autofree gchar *text = gst_caps_to_string (one);

    ADD (facts, "%s pad %s caps %s", element, name, text);
  }
}

static void
add_flags (GPtrArray *facts, const gchar *property, guint flags)
{
  const guint in_playing = GST_PARAM_MUTABLE_PLAYING,
              in_paused = in_playing | GST_PARAM_MUTABLE_PAUSED,
              in_ready = in_paused | GST_PARAM_MUTABLE_READY;
  const struct
  {
    const gchar *name;
    gboolean holds;
  } abilities[] = {
    { "readable", flags & G_PARAM_READABLE },
    { "writable", flags & G_PARAM_WRITABLE && ~flags & G_PARAM_CONSTRUCT_ONLY },
    { "controllable", flags & GST_PARAM_CONTROLLABLE },
    { "mutable-ready", flags & in_ready },
    { "mutable-paused", flags & in_paused },
    { "mutable-playing", flags & in_playing },
  };

  for (guint i = 0; i < G_N_ELEMENTS (abilities); i++) {
    if (abilities[i].holds)
      ADD (facts, "%s is %s", property, abilities[i].name);
  }
}

static void
add_values (GPtrArray *facts, const gchar *property, GParamSpec *pspec)
{
#define ADD_RANGE(KIND, format)                             \
  if (G_IS_PARAM_SPEC_##KIND (pspec))                       \
  ADD (facts, "%s range %" format " to %" format, property, \
      G_PARAM_SPEC_##KIND (pspec)->minimum,                 \
      G_PARAM_SPEC_##KIND (pspec)->maximum)

  ADD_RANGE (INT, "d");
  ADD_RANGE (UINT, "u");
  ADD_RANGE (INT64, G_GINT64_FORMAT);
  ADD_RANGE (UINT64, G_GUINT64_FORMAT);
  ADD_RANGE (FLOAT, "g");
  ADD_RANGE (DOUBLE, "g");

  if (G_IS_PARAM_SPEC_ENUM (pspec)) {
    for (const GEnumValue *v = G_PARAM_SPEC_ENUM (pspec)->enum_class->values;
         v->value_nick; v++)
      ADD (facts, "%s value %s is %d", property, v->value_nick, v->value);
  }
}

/* Of a stock class's property, only the default is ours. */
static void
add_property (
    GPtrArray *facts, const gchar *name, GstElement *element, GParamSpec *pspec)
{
  g_autofree gchar *property = g_strconcat (
      name, " property ", pspec->name, NULL);
  g_auto (GValue) value = G_VALUE_INIT;
  g_autofree gchar *text = NULL;

  if (!is_stock (pspec->owner_type)) {
    ADD (facts, "%s type %s", property, g_type_name (pspec->value_type));
    add_flags (facts, property, pspec->flags);
    add_values (facts, property, pspec);
  } else if (pspec->owner_type == GST_TYPE_OBJECT ||
      !(pspec->flags & G_PARAM_WRITABLE) || pspec->flags & G_PARAM_DEPRECATED) {
    return;
  }

  if (pspec->flags & G_PARAM_READABLE) {
    g_object_get_property (G_OBJECT (element), pspec->name, &value);
    text = g_value_fits_pointer (&value) && !g_value_peek_pointer (&value) ?
        g_strdup ("NULL") :
        gst_value_serialize (&value);
    ADD (facts, "%s default %s", property, text);
  }
}

static void
add_signals (GPtrArray *facts, const gchar *element, GType type)
{
  guint n_ids;
  g_autofree guint *ids = g_signal_list_ids (type, &n_ids);

  for (guint i = 0; i < n_ids; i++) {
    g_autoptr (GString) arguments = g_string_new (NULL);
    GSignalQuery query;

    g_signal_query (ids[i], &query);
    for (guint n = 0; n < query.n_params; n++)
      g_string_append_printf (arguments, n ? ", %s" : "%s",
          g_type_name (query.param_types[n] & ~G_SIGNAL_TYPE_STATIC_SCOPE));
    ADD (facts, "%s %s %s is %s (%s)", element,
        query.signal_flags & G_SIGNAL_ACTION ? "action" : "signal",
        query.signal_name, g_type_name (query.return_type), arguments->str);
  }
}

static void
add_element (GPtrArray *facts, GstPluginFeature *feature)
{
  const gchar *name = GST_OBJECT_NAME (feature);
  g_autoptr (GstElement) element = gst_object_ref_sink (
      gst_element_factory_create (GST_ELEMENT_FACTORY (feature), NULL));
  guint n_pspecs;
  g_autofree GParamSpec **pspecs = g_object_class_list_properties (
      G_OBJECT_GET_CLASS (element), &n_pspecs);

  ADD (facts, "%s in plugin %s", name,
      gst_plugin_feature_get_plugin_name (feature));
  ADD (facts, "%s has rank %u", name, gst_plugin_feature_get_rank (feature));
  for (GType type = G_OBJECT_TYPE (element); type != GST_TYPE_OBJECT;
       type = g_type_parent (type)) {
    if (is_stock (type))
      ADD (facts, "%s is a %s", name, g_type_name (type));
    else
      add_signals (facts, name, type);
  }
  for (GList *l = gst_element_get_pad_template_list (element); l; l = l->next)
    add_pad (facts, name, l->data);
  for (guint i = 0; i < n_pspecs; i++)
    add_property (facts, name, element, pspecs[i]);
}

static gint
compare_lines (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(const gchar *const *) a, *(const gchar *const *) b);
}

GPtrArray *
list_facts (void)
{
  GList *factories = gst_registry_get_feature_list (
      gst_registry_get (), GST_TYPE_ELEMENT_FACTORY);
  GPtrArray *facts = g_ptr_array_new_with_free_func (g_free);

  for (GList *l = factories; l; l = l->next) {
    const gchar *plugin = gst_plugin_feature_get_plugin_name (l->data);

    if (plugin && g_str_has_prefix (plugin, "surface"))
      add_element (facts, l->data);
  }
  gst_plugin_feature_list_free (factories);
  g_ptr_array_sort (facts, compare_lines);
  return facts;
}
