//! The words that tell a record's name from the text around it.
//!
//! Most lists take texts out of a subject, so a word that is missing there only stops a step needlessly.

use std::{collections::HashSet, sync::OnceLock};

/// Lower-case words between spaces. `_` joins the words of a phrase.
pub(super) struct Words {
    text: &'static str,
    set: OnceLock<HashSet<String>>,
}

impl Words {
    const fn new(text: &'static str) -> Self {
        Self {
            text,
            set: OnceLock::new(),
        }
    }

    pub fn has(&self, word: &str) -> bool {
        let all = || self.text.split_whitespace().map(|it| it.replace('_', " "));
        self.set.get_or_init(|| all().collect()).contains(word)
    }

    /// Whether any word of a lower-case text is one of these.
    pub fn is_in(&self, text: &str) -> bool {
        self.has(text) || words_of(text).any(|word| self.has(word))
    }
}

pub(super) fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Units of a time that has passed.
pub(super) static TIME_UNITS: Words = Words::new(
    "s sec secs second seconds moment moments m min mins minute minutes h hr hrs hour hours d day days \
     w wk week weeks mo month months y yr year years \
     sek sekunde sekunden minuten std stunde stunden tag tagen woche wochen monat monaten jahr jahren \
     seconde secondes heure heures j jour jours semaine semaines mois an ans \
     segundo segundos minuto minutos hora horas día días dia dias semana semanas mes meses mês año años ano anos \
     secondo secondi minuti ora ore giorno giorni settimana settimane mese mesi anno anni \
     seconden minuut uur dag dagen weken maand maanden jaar \
     с сек секунд секунды секунду мин минут минуты минуту ч час часа часов день дня дней неделю недели недель \
     месяц месяца месяцев год года лет 秒 分 分钟 分鐘 小时 小時 天 周 週 个月 年 時間 日 週間 か月 초 분 시간 일 주 개월 년",
);

/// What follows a length of time to make it relative.
pub(super) static AGO: Words =
    Words::new("ago left remaining old fa geleden назад atrás restantes verbleibend 前 전");

/// What precedes it.
pub(super) static SINCE: Words = Words::new("in vor seit hace há a dans tra over через");

/// What stands for a number before a unit of time.
pub(super) static ONE: Words =
    Words::new("a an one few einer einem un une una um uma een quelques");

/// Small numbers that a counter spells out.
pub(super) static SPELLED: Words =
    Words::new("no one two three four five six seven eight nine ten");

/// The first or last word of a message about what has just happened.
pub(super) static RESULTS: Words = Words::new(
    "saved sent added removed deleted updated created changed copied done failed finished completed loaded \
     connected connecting disconnected successful successfully error warning welcome thanks hello ready \
     gespeichert gesendet gelöscht fehler enregistré envoyé erreur guardado enviado",
);

/// Relative times without a number.
pub(super) static MOMENTS: Words = Words::new(
    "now just_now right_now today yesterday tomorrow last_week last_month last_year moments_ago \
     jetzt gerade_eben heute gestern maintenant à_l'instant aujourd'hui hier ahora hoy ayer agora hoje ontem \
     adesso oggi ieri zojuist vandaag gisteren только_что сегодня вчера 刚刚 今天 昨天 たった今 今日 昨日 방금 오늘 어제",
);

/// What a counter counts, where it follows its number.
pub(super) static COUNTED: Words = Words::new(
    "item items entry entries message messages mail mails email emails unread new left remaining more \
     comment comments reply replies like likes view views vote votes star stars review reviews result results \
     file files row rows record records task tasks follower followers member members people user users online \
     selected available sold open pending notification notifications times click clicks tick ticks visit visits \
     order orders word words character characters match matches occurrence occurrences point points update updates download downloads \
     elemente einträge nachrichten ungelesen ungelesene neue kommentare treffer ergebnisse dateien ausgewählt \
     élément éléments nouveaux commentaires résultats fichiers elementos mensajes nuevos comentarios resultados \
     archivos itens mensagens elementi messaggi berichten сообщений новых элементов 件 条 项 개 건",
);

/// What a counter counts, where it comes before its number.
pub(super) static BADGED: Words = Words::new(
    "count counter score unread inbox spam drafts cart basket bag like likes views votes stars comments replies \
     messages notifications alerts issues requests items tasks followers clicks ticks visits posteingang warenkorb panier",
);

/// Labels of a value that changes while its record stays the same.
pub(super) static CHANGING: Words = Words::new(
    "status state stage phase progress priority last updated modified changed edited seen synced refreshed saved \
     balance price stock qty quantity count counter score rating size age uptime elapsed unread items views likes \
     clicks ticks visits comments votes activity cpu memory usage line ln col column zoom page \
     zustand zuletzt geändert aktualisiert preis bestand menge anzahl größe statut état dernière modifié prix \
     quantité taille estado última modificado precio preço cantidad quantidade tamaño stato prezzo prijs aantal \
     статус состояние цена количество размер 状态 状態 상태",
);

/// States of a record.
pub(super) static STATES: Words = Words::new(
    "new open opened closed active inactive pending paid unpaid overdue due draft sent unsent read unread done \
     todo to_do in_progress in_review on_hold complete completed failed error ok success queued running stopped \
     paused ready waiting processing shipped delivered cancelled canceled refunded approved rejected declined \
     accepted confirmed archived deleted removed added saved saving unsaved updated loading online offline away \
     busy idle enabled disabled available unavailable in_stock out_of_stock low_stock sold_out sale on_sale \
     featured popular bestseller default suspended blocked expired invited published scheduled verified urgent \
     high medium low yes no on off none resolved booked free \
     neu offen geschlossen aktiv inaktiv ausstehend bezahlt überfällig entwurf gesendet gelesen ungelesen erledigt \
     auf_lager ausverkauft gespeichert nouveau ouvert fermé actif en_attente payé payée brouillon envoyé en_stock \
     épuisé nuevo abierto cerrado activo pendiente pagado pagada borrador enviado agotado novo aberto pendente pago \
     nuovo aperto in_attesa pagato nieuw betaald op_voorraad attivo bloccato actief geblokkeerd ativo bloqueado bloqué gesperrt \
     новый оплачен в_наличии активен активна неактивен заблокирован заблокирована открыт закрыт ожидает отменен черновик \
     正常 启用 禁用 已完成 进行中 待处理 已付款 未付款 有効 無効 完了 対応中 未対応 활성 비활성 완료 대기",
);

/// Labels of a value that names a record.
pub(super) static NAMING: Words = Words::new(
    "name title subject email mail e customer client user username account owner company contact patient employee \
     member recipient to from file project product phone street city address invoice order ticket \
     item supplier vendor maker manufacturer brand author organization organisation folder place location with time when \
     titel betreff kunde benutzer firma empfänger an von datei nom titre objet utilisateur destinataire nombre \
     título asunto cliente usuario correo nome assunto oggetto utente naam klant onderwerp \
     имя название тема клиент 姓名 名称 名前 氏名 件名 이름 제목",
);

/// Labels of a number that identifies a record.
pub(super) static NUMBERING: Words = Words::new(
    "id no nr num number ref reference sku invoice order ticket case account serial nummer numéro número numero \
     номер 编号 番号 번호",
);

/// Labels of a value that is private, and so no part of a subject.
pub(super) static PRIVATE: Words =
    Words::new("password passphrase passcode pin key token secret code otp cvc cvv passwort");

pub(super) static MONTHS: Words = Words::new(
    "jan january feb february mar march apr april may jun june jul july aug august sep sept september oct october \
     nov november dec december mon monday tue tuesday wed wednesday thu thursday fri friday sat saturday sun sunday \
     januar februar märz mai juni juli okt oktober dez dezember janvier février mars avril juin juillet août \
     septembre octobre novembre décembre st nd rd th t z 年 月 日 년 월 일",
);

/// Units, currencies and the words around an amount.
pub(super) static MEASURES: Words = Words::new(
    "usd eur gbp chf jpy cny cad aud sek kr zł руб 円 元 원 b byte bytes kb kib mb mib gb gib tb k ms px of \
     total subtotal sum amount per each month mo year only from summe betrag montant importe",
);

/// Words that a heading or a label can gain or lose and still mean the same.
pub(super) static FILLERS: Words = Words::new(
    "a an the your my our this please now here details detail information info settings options preferences form \
     page overview section full address number required optional changes \
     der die das ihr ihre dein deine bitte jetzt le la les votre vos el los las su tu il uw je de het",
);

/// Words in the title of a page whose fields hold settings, and no record.
pub(super) static SETTINGS: Words = Words::new(
    "settings preferences options configuration configure find search replace \
     einstellungen optionen paramètres préférences configuración preferencias configurações preferências \
     impostazioni preferenze instellingen voorkeuren настройки параметры 设置 設定 설정",
);

/// Ways to say that a record is being made.
pub(super) static MAKING: Words = Words::new("new add create");

/// First words of commands.
pub(super) static VERBS: Words = Words::new(
    "accept add allow apply approve archive assign book browse buy cancel change check choose clear close confirm \
     continue copy create decline delete details disable display download duplicate edit enable export find go hide \
     flag follow import insert invite keep like load log manage mark more move mute next open pay pin preview print read reject remember \
     remove rename replace reply reset restore run save search see select send set share show sign sort start stop \
     star submit subscribe toggle unfollow unpin update upload use view wrap \
     ändern anzeigen bearbeiten entfernen löschen öffnen speichern afficher enregistrer modifier ouvrir supprimer \
     abrir editar eliminar excluir guardar salvar ver apri elimina modifica salva bewerken openen opslaan verwijderen",
);

/// Whole names of controls that work the same whichever record or document is shown.
pub(super) static GENERAL: Words = Words::new(
    "home back go_back forward_in_history reload refresh search find help about menu main_menu settings preferences \
     compose new new_tab new_window new_message new_folder new_document new_file inbox dashboard cancel close quit \
     exit zoom_in zoom_out log_in log_out sign_in sign_out login logout address_and_search_bar \
     zurück suchen suche hilfe einstellungen abbrechen schließen accueil rechercher aide annuler fermer inicio \
     buscar ayuda cancelar cerrar",
);

/// First words of commands that do not act on the selected items.
pub(super) static UNSELECTIVE: Words = Words::new(
    "new add create compose import insert upload refresh reload search find filter sort select show hide view zoom \
     go back next previous save apply ok undo redo paste help about preferences settings quit \
     neu hinzufügen speichern nouveau ajouter enregistrer nuevo añadir guardar",
);
